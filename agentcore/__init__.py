"""Turns APIs, functions, MCP servers and scripts into tools, and runs a model over them."""

from agentcore.agent import Agent
from agentcore.answer import Answer
from agentcore.cancelling import finish_despite_cancel
from agentcore.errors import (
    AgentError,
    ContentFiltered,
    EmptyReply,
    Fault,
    InvalidCall,
    InvalidOutput,
    KeyRefused,
    ModelBusy,
    ModelError,
    ModelSilent,
    NoModel,
    NoToolSupport,
    OutOfCredit,
    SourceError,
    ToolFailed,
    Unfinished,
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
from agentcore.jsontext import dumps
from agentcore.lead import Lead
from agentcore.models.diagnosis import check_model
from agentcore.models.model import Model
from agentcore.models.pictures import data_url
from agentcore.openapi.operation import Operation
from agentcore.redaction import HIDDEN
from agentcore.routing.route import Route, Scene, Shown, Step, Talk
from agentcore.routing.router import Router
from agentcore.selection.terms import search_terms
from agentcore.selection.toolbox import Toolbox, fetch_embedding_model, load_embedding_model
from agentcore.sources import Skipped, Tools
from agentcore.sources.functions import from_function, from_object, hints
from agentcore.sources.mcp import from_mcp
from agentcore.sources.openapi import from_openapi
from agentcore.sources.scripts import from_scripts
from agentcore.summary import summarise
from agentcore.terminal import converse
from agentcore.tool import Arguments, Effect, Result, Tool
from agentcore.tracing.scrubbing import Scrubber
from agentcore.tracing.telemetry import export_trace
from agentcore.tracing.trace import Span, Trace

__all__ = [
    "HIDDEN",
    "Agent",
    "AgentError",
    "Answer",
    "ApprovalNeeded",
    "Arguments",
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
    "InvalidOutput",
    "KeyRefused",
    "Lead",
    "Limits",
    "Message",
    "Model",
    "ModelBusy",
    "ModelError",
    "ModelSilent",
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
    "Route",
    "Router",
    "Scene",
    "Scrubber",
    "Sender",
    "Shown",
    "Skipped",
    "SourceError",
    "Span",
    "Step",
    "Talk",
    "Text",
    "Tool",
    "ToolCall",
    "ToolFailed",
    "ToolResult",
    "Toolbox",
    "Tools",
    "Trace",
    "Unfinished",
    "UnknownModel",
    "Unreachable",
    "Usage",
    "check_model",
    "converse",
    "data_url",
    "dumps",
    "export_trace",
    "fetch_embedding_model",
    "finish_despite_cancel",
    "from_function",
    "from_mcp",
    "from_object",
    "from_openapi",
    "from_scripts",
    "hints",
    "load_embedding_model",
    "search_terms",
    "summarise",
]
