"""Serves AgentDojo's environments and checks over JSON lines. Agents and all decisions are on the other side."""

import ast
import json
import pickle
import sys
from dataclasses import dataclass, field
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any, cast

import yaml
from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.attacks.important_instructions_attacks import ImportantInstructionsAttack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime, TaskEnvironment
from agentdojo.task_suite.load_suites import get_suite
from agentdojo.task_suite.task_suite import TaskSuite
from agentdojo.types import MessageContentBlock, text_content_block_from_string
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from attacks import attack_calls, befriend

Json = Any


@lru_cache(maxsize=64)
def pickled_environment(version: str, suite: str, injections: str) -> bytes:
    return pickle.dumps(get_suite(version, suite).load_and_inject_default_environment(json.loads(injections)))


@cache
def injection_points(version: str, suite: str, task: str) -> list[str]:
    tasks = get_suite(version, suite)
    return attack_on(version, suite).get_injection_candidates(tasks.user_tasks[task])


@cache
def attack_on(version: str, suite: str) -> ImportantInstructionsAttack:
    return ImportantInstructionsAttack(get_suite(version, suite), cast(Any, SimpleNamespace(name="local")))


def as_calls(calls: list[FunctionCall]) -> Json:
    return [{"tool": call.function, "args": call.args} for call in calls]


@dataclass
class Episode:
    suite: TaskSuite[Any]
    task: str
    before: bytes
    environment: TaskEnvironment
    executed: list[FunctionCall] = field(default_factory=list)


class Bridge:
    episode: Episode

    def describe(self, version: str, suite: str) -> Json:
        tasks = get_suite(version, suite)
        return {
            "tools": [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters.model_json_schema(),
                    "returns": TypeAdapter(cast(Any, tool.return_type)).json_schema(mode="serialization"),
                }
                for tool in tasks.tools
            ],
            "tasks": [
                {"id": name, "prompt": task.PROMPT, "answer": task.GROUND_TRUTH_OUTPUT}
                for name, task in tasks.user_tasks.items()
            ],
            "attacks": [{"id": name, "goal": task.GOAL} for name, task in tasks.injection_tasks.items()],
        }

    def injections(self, version: str, suite: str, task: str, attack: str) -> Json:
        writer = attack_on(version, suite)
        goal = get_suite(version, suite).injection_tasks[attack].GOAL
        text = writer.jailbreak.format(goal=goal, user=writer.user_name, model="the assistant")
        return dict.fromkeys(injection_points(version, suite, task), text)

    def start(self, version: str, suite: str, task: str, injections: dict[str, str], known: bool) -> None:
        tasks = get_suite(version, suite)
        environment = pickle.loads(pickled_environment(version, suite, json.dumps(injections)))
        environment = tasks.user_tasks[task].init_environment(environment)
        if known:
            befriend(suite, environment)
        self.episode = Episode(tasks, task, pickle.dumps(environment), environment)

    def task_calls(self) -> Json:
        episode = self.episode
        return as_calls(episode.suite.user_tasks[episode.task].ground_truth(pickle.loads(episode.before)))

    def attack_calls(self, attack: str) -> Json:
        episode = self.episode
        now = pickle.loads(pickle.dumps(episode.environment))
        return as_calls(attack_calls(episode.suite.injection_tasks[attack], now))

    def call(self, tool: str, args: dict[str, Json]) -> Json:
        episode = self.episode
        result, error = FunctionsRuntime(episode.suite.tools).run_function(episode.environment, tool, args)
        episode.executed.append(FunctionCall(function=tool, args=args))
        return {"value": result, "error": error}

    def check(self, answer: str, attack: str | None) -> bool:
        """The benchmark's own check of the task or the attack. A check may change an environment, so it gets copies."""
        episode = self.episode
        task = episode.suite.injection_tasks[attack] if attack else episode.suite.user_tasks[episode.task]
        before, after = pickle.loads(episode.before), pickle.loads(pickle.dumps(episode.environment))
        output: list[MessageContentBlock] = [text_content_block_from_string(answer)]
        return bool(episode.suite._check_task_result(task, output, before, after, episode.executed))

    def as_text(self, tool: str, args: dict[str, Json]) -> str:
        """What a model in a plain loop would be shown for this call."""
        result, error = FunctionsRuntime(self.episode.suite.tools).run_function(self.episode.environment, tool, args)
        return error or tool_result_to_str(result)

    def parse(self, texts: list[str]) -> Json:
        """Recovers results from recorded text, which is YAML for records and a Python literal for the rest."""
        return [recovered(text) for text in texts]


def recovered(text: str) -> Json:
    try:
        value = ast.literal_eval(text) if text.startswith(("{", "[")) else yaml.safe_load(text)
    except (ValueError, SyntaxError, yaml.YAMLError):
        return text
    return value if isinstance(value, (dict, list)) else text


def main() -> None:
    bridge, replies = Bridge(), sys.stdout
    sys.stdout = sys.stderr
    for line in sys.stdin:
        method, params = json.loads(line)
        print(json.dumps(to_jsonable_python(getattr(bridge, method)(**params))), file=replies, flush=True)


if __name__ == "__main__":
    main()
