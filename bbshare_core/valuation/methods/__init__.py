"""The ensemble methods: one module per method, and the registry that lists them."""
