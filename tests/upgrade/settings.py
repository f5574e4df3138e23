"""A real shop's settings, with the sandbox for its bank and its clock set to TEST_NOW."""

import os
from datetime import datetime

import time_machine

from shop.project.settings import *  # noqa: F403
from shop.project.settings import SHOP_GATEWAYS

SHOP_GATEWAYS.append("shop.payments.sandbox.SandboxGateway")
time_machine.travel(datetime.fromisoformat(os.environ["TEST_NOW"])).start()
