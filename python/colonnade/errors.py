"""The exceptions of DB-API 2.0."""


class Warning(Exception):
    """Required by DB-API, and never raised. A statement's remarks are in `Result.notices`."""


class Error(Exception):
    """Any failure that Colonnade reports."""


class InterfaceError(Error):
    """The connection or cursor is closed, or belongs to the process that this one forked from."""


class DatabaseError(Error):
    """The database refused a request, or could not finish it."""


class DataError(DatabaseError):
    """A value or a request passes a limit of size, range or memory."""


class OperationalError(DatabaseError):
    """A file or the network failed, the folder is in use, or a right is lacking."""


class IntegrityError(DatabaseError):
    """A row breaks a constraint."""


class InternalError(DatabaseError):
    """Stored bytes are damaged, or Colonnade has a fault."""


class ProgrammingError(DatabaseError):
    """The statement, its parameters or a name in it is wrong."""


class NotSupportedError(DatabaseError):
    """Colonnade lacks the feature."""


class NotFoundError(ProgrammingError):
    """There is no such table, database, family or file."""


class AlreadyExistsError(ProgrammingError):
    """The name is taken."""


class CancelledError(OperationalError):
    """`Connection.interrupt` or `close` stopped the statement."""
