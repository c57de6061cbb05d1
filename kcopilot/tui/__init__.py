"""The Textual screen: a view of the store that writes commands."""
