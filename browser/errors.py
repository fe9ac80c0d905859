"""Why a tool did not do what was asked. The messages are for the agent to read."""


class Refused(Exception):
    """Becomes `ToolResult.error`."""


class NotReady(Refused):
    """The target cannot be acted on now, and may be in a moment."""


class Blocked(Refused):
    """The address guard or the domain allowlist forbids it."""


class CommandFailed(Refused):
    """Chromium answered a command with an error."""


class Gone(Refused):
    """The document, frame, tab or browser went away."""
