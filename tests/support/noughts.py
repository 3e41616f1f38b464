"""Tic-tac-toe, as rules for the search. A position is nine marks, by rows."""

import numpy as np

from kibitz.core.rules import Rules

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Noughts(Rules):
    move_count = 9

    def start(self, seed):
        return "." * 9

    def to_move(self, position):
        return 1 - position.count(".") % 2

    def legal_moves(self, position):
        return [n for n, mark in enumerate(position) if mark == "."]

    def step(self, position, move):
        return position[:move] + "XO"[self.to_move(position)] + position[move + 1 :]

    def result(self, position):
        for a, b, c in LINES:
            if position[a] == position[b] == position[c] != ".":
                return float(position[a] == "X")
        return None if "." in position else 0.5

    def encode(self, position):
        marks = "OX" if self.to_move(position) else "XO"
        return np.array([cell == mark for mark in marks for cell in position], np.float32)
