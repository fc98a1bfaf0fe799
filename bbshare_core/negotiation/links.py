"""The tokens in the parties' links.

A token is random, so it says nothing of its deal, and only its digest is stored. A small file under
that digest leads to the deal, whose negotiation alone decides whether the token still holds.
"""

import secrets
from contextlib import suppress
from pathlib import Path

from bbshare_core.errors import InputError
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.versioned import Document, parse_document
from bbshare_core.storage.workspace import Workspace


class DeadLinkError(Exception):
    """A token is wrong or revoked, or its deal is gone. Its holder is not told which."""


class _Signpost(Document):
    format: str = "bbshare link"
    version: int = 1
    deal: str


def digest_of(token: str) -> str:
    """Return the digest under which `token` is stored."""
    return sha256(token.encode(errors="replace"))


def new_token(workspace: Workspace, deal_id: str) -> str:
    """Return a token of 160 random bits that leads to this deal."""
    token = secrets.token_hex(20)
    write_atomically(_path(workspace, digest_of(token)), _Signpost(deal=deal_id).to_bytes())
    return token


def deal_behind(workspace: Workspace, token: str) -> str:
    """Return the id of the deal that `token` was made for, or raise `DeadLinkError`."""
    try:
        content = _path(workspace, digest_of(token)).read_bytes()
        deal_id = parse_document(_Signpost, content, "link").deal
    except (OSError, InputError) as error:
        raise DeadLinkError from error
    if not workspace.holds(deal_id):
        forget(workspace, digest_of(token))
        raise DeadLinkError
    return deal_id


def forget(workspace: Workspace, digest: str) -> None:
    """Delete the file of a token that no longer holds."""
    with suppress(OSError):
        _path(workspace, digest).unlink()


def _path(workspace: Workspace, digest: str) -> Path:
    return workspace.root / "links" / f"{digest}.json"
