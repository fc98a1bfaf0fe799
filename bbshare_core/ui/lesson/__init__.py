"""The guided lesson, which plays on the real pages."""
