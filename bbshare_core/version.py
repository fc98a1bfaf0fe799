"""The product's version, recorded in every document and stored file."""

__version__ = "0.1.0"
