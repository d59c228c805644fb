"""The built-in pricers. They import only what the API reference offers to a plugin."""
