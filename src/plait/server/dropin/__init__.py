"""Endpoints that speak other services' APIs, so that their clients work unchanged."""
