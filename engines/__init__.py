"""Outside services, and the one transport they share."""
