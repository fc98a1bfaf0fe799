"""The mark on a note about a file that is no reason for concern."""


class Remark(str):
    """A note that leaves nothing to check. The dashboard shows it only beside the files."""
