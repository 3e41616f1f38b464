"""Files that a kill cannot damage: atomic writes, locks, the cache and typed JSON."""
