"""The Phases panel and `kibitz phases`."""
