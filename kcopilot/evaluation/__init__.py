"""The client side of workers."""
