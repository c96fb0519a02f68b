"""The wire formats in which an agent can call its model."""

from sixtries.agents.formats.chat import ChatFormat
from sixtries.agents.formats.messages import MessagesFormat
from sixtries.agents.formats.protocol import WireFormat
from sixtries.agents.formats.responses import ResponsesFormat

CHAT: WireFormat = ChatFormat()
RESPONSES: WireFormat = ResponsesFormat()
MESSAGES: WireFormat = MessagesFormat()
FORMATS = {each.path: each for each in (CHAT, RESPONSES, MESSAGES)}
