"""The Formation panel and `kibitz formation`."""
