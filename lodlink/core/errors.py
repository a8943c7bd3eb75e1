"""The one family of errors. A message says what went wrong, where, and what to do."""


class LodlinkError(Exception):
    """A failure that the user can act on. Fronts show its message in one line, never a trace."""

    http_status = 500


class InputError(LodlinkError):
    """A file, request or argument is malformed."""

    http_status = 400


class RefusedError(LodlinkError):
    """The request is well formed but not allowed."""

    http_status = 403


class NotFoundError(LodlinkError):
    """The named source, document or resource does not exist."""

    http_status = 404


class NotAcceptableError(LodlinkError):
    """The result cannot be written in the format asked for."""

    http_status = 406


class ConflictError(LodlinkError):
    """The write would replace something that the caller did not ask to replace."""

    http_status = 409


class LimitError(LodlinkError):
    """Input or result is past a limit. The message names the setting."""

    http_status = 413


class RemoteError(LodlinkError):
    """A download or a remote endpoint failed."""

    http_status = 502


class TimeLimitError(LodlinkError):
    """The work took longer than allowed, or no worker was free in time."""

    http_status = 503


class StorageError(LodlinkError):
    """The knowledge base cannot be read or written."""
