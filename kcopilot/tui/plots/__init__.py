"""Pictures made of characters. Every series has a shape of its own, so none needs colour."""
