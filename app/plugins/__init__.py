"""The bundled plug-ins. Only their entry points lead here."""
