"""The console: settings, a playground and live health, in a browser."""
