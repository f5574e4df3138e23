"""Turns APIs, functions, MCP servers and scripts into tools, and runs a model over them."""

from agentcore.agent import Agent
from agentcore.errors import (
    AgentError,
    ContentFiltered,
    EmptyReply,
    Fault,
    InvalidCall,
    KeyRefused,
    ModelBusy,
    ModelError,
    NoModel,
    NoToolSupport,
    OutOfCredit,
    SourceError,
    ToolFailed,
    UnknownModel,
    Unreachable,
)
from agentcore.events import (
    ApprovalNeeded,
    Done,
    Event,
    Feedback,
    Offered,
    Replied,
    Retrying,
    Text,
    ToolCall,
    ToolResult,
    Usage,
)
from agentcore.history import History, Message
from agentcore.host import Host, Limits
from agentcore.http import Request, Response, Sender
from agentcore.models.diagnosis import check_model
from agentcore.models.model import Model
from agentcore.openapi.operation import Operation
from agentcore.selection.toolbox import Toolbox, fetch_embedding_model, load_embedding_model
from agentcore.sources import Skipped, Tools
from agentcore.sources.functions import from_function, from_object, hints
from agentcore.sources.mcp import from_mcp
from agentcore.sources.openapi import from_openapi
from agentcore.sources.scripts import from_scripts
from agentcore.summary import summarise
from agentcore.terminal import converse
from agentcore.tool import Effect, Result, Tool
from agentcore.tracing.trace import Span, Trace

__all__ = [
    "Agent",
    "AgentError",
    "ApprovalNeeded",
    "ContentFiltered",
    "Done",
    "Effect",
    "EmptyReply",
    "Event",
    "Fault",
    "Feedback",
    "History",
    "Host",
    "InvalidCall",
    "KeyRefused",
    "Limits",
    "Message",
    "Model",
    "ModelBusy",
    "ModelError",
    "NoModel",
    "NoToolSupport",
    "Offered",
    "Operation",
    "OutOfCredit",
    "Replied",
    "Request",
    "Response",
    "Result",
    "Retrying",
    "Sender",
    "Skipped",
    "SourceError",
    "Span",
    "Text",
    "Tool",
    "ToolCall",
    "ToolFailed",
    "ToolResult",
    "Toolbox",
    "Tools",
    "Trace",
    "UnknownModel",
    "Unreachable",
    "Usage",
    "check_model",
    "converse",
    "fetch_embedding_model",
    "from_function",
    "from_mcp",
    "from_object",
    "from_openapi",
    "from_scripts",
    "hints",
    "load_embedding_model",
    "summarise",
]
