"""Our own stored formats. Each carries a version; docs/storage.md describes them."""
