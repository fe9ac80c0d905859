"""The actor runtime, and the actors that make a search or a fetch of it."""
