"""Runs a case: answers first, then alternating timed rounds, each run in a process of its own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from bench.case import Case
from bench.datasets import ROOT
from bench.records import ANOTHER_ANSWER, Record, Timings

MEMORY_LIMIT = 12 * 2**30
SET_UP_SECONDS = 300
# A peer this much slower than the best one in the first round is unlikely to win the median.
FAR_SLOWER = 1.3


def run_once(suite: str, case: Case, contender: int, time_limit: float, check: bool) -> dict[str, Any]:
    request = {
        "suite": suite,
        "case": case.key,
        "contender": contender,
        "time_limit": time_limit,
        "memory_limit": MEMORY_LIMIT,
        "check": check,
    }
    with subprocess.Popen(
        [sys.executable, "-m", "bench.worker", json.dumps(request)],
        cwd=ROOT,
        env=os.environ | dict(case.contenders[contender].environment),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        process_group=0,
    ) as worker:
        try:
            report, errors = worker.communicate(timeout=time_limit + SET_UP_SECONDS)
        except subprocess.TimeoutExpired:
            return {"problem": "stuck outside the timed region"}
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(worker.pid, signal.SIGKILL)  # The worker's group: it may have started programs.
    if worker.returncode == -signal.SIGALRM:
        return {"problem": f"no answer in {time_limit:.2g} s"}
    if worker.returncode or not report:
        return {"problem": f"failed: {(errors.strip().splitlines() or [str(worker.returncode)])[-1]}"}
    return json.loads(report)


class CaseRun:
    """The rounds of one case. With `saved_peers`, only our side is run."""

    def __init__(self, suite: str, case: Case, saved_peers: list[Timings] | None = None) -> None:
        self.suite, self.case = suite, case
        peers = (
            [Timings(peer.name, peer.units) for peer in case.peers] if saved_peers is None else saved_peers
        )
        self.timings = [Timings(case.ours.name, case.ours.units), *peers]
        self.record = Record(case.group, case.name, case.metric, asdict(case.target), self.timings[0], peers)
        self.running = list(range(len(self.timings) if saved_peers is None else 1))

    def run(self, repeats: int) -> Record:
        self._first_round()
        for _ in range(min(repeats, self.case.most_repeats) - 1):
            for contender in self.running:
                if not self.record.ours.problem and not self.timings[contender].problem:
                    self._time(contender, self.case.time_limit, check=False)
        return self.record

    def _time(self, contender: int, time_limit: float, check: bool) -> None:
        outcome = run_once(self.suite, self.case, contender, time_limit, check)
        timings = self.timings[contender]
        if "problem" in outcome:
            timings.problem = outcome["problem"]
            self.record.skipped |= contender == 0 and "unavailable" in outcome
            return
        timings.seconds.append(outcome["seconds"])
        timings.bytes.append(outcome["bytes"])
        if check:
            timings.answer = outcome["answer"]

    def _first_round(self) -> None:
        case, ours = self.case, self.record.ours
        self._time(0, case.time_limit, check=True)
        expected = ours.answer if case.expected is None else json.loads(json.dumps(case.expected))
        if not ours.problem and ours.answer != expected:
            ours.problem = f"WRONG ANSWER {ours.answer}, expected {expected}"
        if ours.problem:
            return
        for contender in self.running[1:]:
            self._time(contender, self._patience(), check=True)
            peer = self.timings[contender]
            if case.same_answer and not peer.problem and peer.answer != expected:
                peer.problem = ANOTHER_ANSWER

        answers = [peer.answer for peer in self.record.peers if peer.seconds]
        if case.same_answer and case.expected is None and answers and ours.answer not in answers:
            ours.problem = f"WRONG ANSWER {ours.answer}, the peers have {answers}"
        if best := self.record.best_peer:
            limit = FAR_SLOWER * self.record.figure(best)
            for peer in self.record.peers:
                if not peer.problem and self.record.figure(peer) > limit:
                    peer.problem = "far slower" if case.metric == "seconds" else "far larger"

    def _patience(self) -> float:
        """How long a peer may take before it is plain that it has lost to another."""
        best = self.record.best_peer
        if best is None or self.case.metric != "seconds":
            return self.case.time_limit
        return min(self.case.time_limit, FAR_SLOWER * best.seconds[0] * self.case.peers[0].calls + 0.1)
