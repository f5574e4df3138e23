"""Measures how well a model uses a toolbox. See docs/clerk/evaluation.md."""

from agentcore.evaluation.cases import Case, CaseError, Check, Expected, Step, Turn
from agentcore.evaluation.figures import Figures
from agentcore.evaluation.files import read_cases
from agentcore.evaluation.page import to_html
from agentcore.evaluation.report import Report
from agentcore.evaluation.scenarios import to_yaml
from agentcore.evaluation.setups import Absent, Price, Setup
from agentcore.evaluation.sheets import fits_a_row, to_csv
from agentcore.evaluation.subjects import Session, Subject, ToolboxSubject, Watcher
from agentcore.evaluation.trials import Trial, evaluate, evaluate_selection, judge_answers

__all__ = [
    "Absent",
    "Case",
    "CaseError",
    "Check",
    "Expected",
    "Figures",
    "Price",
    "Report",
    "Session",
    "Setup",
    "Step",
    "Subject",
    "ToolboxSubject",
    "Trial",
    "Turn",
    "Watcher",
    "evaluate",
    "evaluate_selection",
    "fits_a_row",
    "judge_answers",
    "read_cases",
    "to_csv",
    "to_html",
    "to_yaml",
]
