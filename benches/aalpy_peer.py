"""AALpy's best learner, with a teacher that gives shortest counterexamples. It prints its cost as JSON."""

import json
import sys
import time
from collections import deque
from typing import Any

from aalpy.base import Oracle
from aalpy.learning_algs import run_Lsharp
from aalpy.SULs import AutomatonSUL
from aalpy.utils import load_automaton_from_file


class Teacher(Oracle):  # type: ignore[misc]
    def find_cex(self, hypothesis: Any) -> list[str] | None:
        start = (TARGET.initial_state, hypothesis.initial_state)
        queue: deque[tuple[Any, Any, list[str]]] = deque([(*start, [])])
        seen = {start}
        while queue:
            own, other, word = queue.popleft()
            for symbol in self.alphabet:
                if own.output_fun[symbol] != other.output_fun[symbol]:
                    return [*word, symbol]
                pair = (own.transitions[symbol], other.transitions[symbol])
                if pair not in seen:
                    seen.add(pair)
                    queue.append((*pair, [*word, symbol]))
        return None


TARGET = load_automaton_from_file(sys.argv[1], "mealy")
ALPHABET, SYSTEM, STARTED = TARGET.get_input_alphabet(), AutomatonSUL(TARGET), time.process_time()
MODEL = run_Lsharp(
    ALPHABET, SYSTEM, Teacher(ALPHABET, SYSTEM), "mealy", extension_rule="ADS", separation_rule="ADS", print_level=0
)
print(json.dumps({"states": MODEL.size, "cpu": time.process_time() - STARTED}))
