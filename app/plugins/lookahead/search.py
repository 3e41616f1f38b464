"""The view for a game with rules: candidates at the playhead, the mistakes, and training."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from kibitz.app.panels.api import Host, colour_of, theme, widgets
from kibitz.app.plugins.lookahead.marks import MoveMark, paint_chances, paint_marks
from kibitz.app.plugins.lookahead.training import TrainingRow
from kibitz.core.clock import clock
from kibitz.core.errors import KibitzError
from kibitz.core.project.settings import Recording
from kibitz.core.rules import Play
from kibitz.models.analyses.lookahead.generations import Generation
from kibitz.models.analyses.lookahead.stored_networks import trained_generations
from kibitz.models.analyses.lookahead.workflow import (
    MatchReview,
    MatchSearch,
    SearchResult,
    or_why_not,
)

SEARCH, REVIEW = "Looking ahead", "Weighing the match"
SIMULATIONS = {Generation.PLAIN: 5_000, Generation.TAUGHT: 30_000, Generation.ZERO: 30_000}
"""About ten seconds' worth for each generation, after which the CPU is left idle."""
TITLES = {
    Generation.PLAIN: "Plain search",
    Generation.TAUGHT: "Taught network",
    Generation.ZERO: "Zero network",
}
REST_MS = 25
SHOWN = 8
LANE_TIP = "The player's win chance: blue above a half, orange below. Yellow marks are mistakes."


class SearchView(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self.result: SearchResult | None = None
        self.review = MatchReview()
        self._inputs: MatchSearch | None = None
        self._made_from: object = None
        self._chosen_move: int | None = None
        self.generation = widgets.choice([], "Which search to use")
        self.status = widgets.label(role="quiet", wrap=True)
        self.candidates = widgets.listing("Move", "Visits", "Prior", "Win")
        self.candidates.setToolTip("Click a move to see its line on the board")
        self.mistakes = widgets.listing("Biggest mistakes", "At", "Loss")
        self.mistakes.setToolTip("Click one to jump to it")
        self.training = TrainingRow(host, self._list_generations)
        layout = widgets.column(
            self.generation, self.status, self.candidates, self.mistakes, self.training
        )
        layout.setStretchFactor(self.candidates, 4)
        layout.setStretchFactor(self.mistakes, 3)
        self.setLayout(layout)

        self._rested = QTimer(self, singleShot=True, interval=REST_MS)
        self._rested.timeout.connect(self._search)
        self.generation.activated.connect(self._start_afresh)
        self.candidates.itemPressed.connect(self._choose)
        self.mistakes.itemPressed.connect(self._jump)
        for signal in (
            host.playhead_moved,
            host.recording_changed,
            host.project_changed,
            host.on_screen_changed,
        ):
            signal.connect(self._restart)
        self._list_generations()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._rested.stop()
        self.training.cancel()
        self._host.cancel(SEARCH)
        self._host.show_layer(None)
        self._take_up(None)

    def _list_generations(self, chosen: Generation | None = None) -> None:
        self.generation.clear()
        for each in trained_generations(self._host.project):
            self.generation.addItem(TITLES[each], each)
        self.generation.setCurrentText(TITLES[chosen] if chosen else "")
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._take_up(None)
        self._restart()

    def _restart(self) -> None:
        self._host.cancel(SEARCH)
        if self.result:
            self._show("")
        self._chosen_move = None
        if not self._rested.isActive():
            self._rested.start()

    def _search(self) -> None:
        host = self._host
        if not host.on_screen:
            return
        try:
            if not host.recording:
                raise KibitzError("Open a recording in which both sides' moves are labelled.")
            generation = Generation(self.generation.currentData())
            search = self._search_at(host.recording, generation)
        except KibitzError as error:
            self._take_up(None)
            self._show(str(error))
            return
        if host.playing:
            self._show("Pause to look ahead.")
            self._rested.start()
        else:
            work = partial(search.look_ahead, host.t, SIMULATIONS[generation])
            host.start_stream(SEARCH, partial(or_why_not, work), self._show, in_process=True)
        if search is not self._inputs and search != self._inputs:
            self._take_up(search)

    def _search_at(self, recording: Recording, generation: Generation) -> MatchSearch:
        """Return the search for the match at the playhead, reusing the last one if it applies.

        Gathering a long match's plays is slow, and a playing video asks every few frames.
        """
        project, t, search = self._host.project, self._host.t, self._inputs
        made_from, self._made_from = self._made_from, (project, recording, generation)
        if (
            search
            and made_from == self._made_from
            and search.match.start_s < t < search.match.end_s
        ):
            return search
        return MatchSearch.of(project, recording, t, generation)

    def _take_up(self, search: MatchSearch | None) -> None:
        self._inputs = search
        self._host.cancel(REVIEW)
        self._show_review(MatchReview())
        if search:
            work = partial(or_why_not, search.review)
            self._host.start_stream(REVIEW, work, self._show_review, in_process=True)

    def _show(self, found: SearchResult | str) -> None:
        self.result = None if isinstance(found, str) else found
        self.status.setText(
            found
            if isinstance(found, str)
            else f"{found.simulations:,} simulations. {found.caution}"
        )
        self.candidates.clear()
        shown = self.result.candidates[:SHOWN] if self.result else ()
        chosen = next(
            (c for c in shown if c.move == self._chosen_move), shown[0] if shown else None
        )
        for each in shown:
            figures = f"{each.visits:,}", f"{each.prior:.0%}", f"{each.win_chance:.0%}"
            item = self._item(each.play, self._named(each.play), *figures)
            self.candidates.addTopLevelItem(item)
            item.setSelected(each is chosen)
        marks = [
            MoveMark(f"{number} {self._id(play)}", self._id(play), play.board_xy, play.side == 0)
            for number, play in enumerate(chosen.line if chosen else (), start=1)
        ]
        self._host.show_layer(partial(paint_marks, marks) if marks else None)

    def _show_review(self, review: MatchReview | str) -> None:
        if isinstance(review, str):
            self.mistakes.addTopLevelItem(item := QTreeWidgetItem([review]))
            item.setToolTip(0, widgets.tip(review))
            return
        if review.mistakes != self.review.mistakes or not review.chances:
            self.mistakes.clear()
            for each in review.mistakes:
                text = f"{self._id(each.played)}; better: {self._named(each.better)}"
                figures = clock(each.t, 0), f"−{each.loss:.0%}"
                self.mistakes.addTopLevelItem(self._item(each.played, text, *figures))
        if review != self.review:
            paint = partial(paint_chances, review) if review.chances else None
            self._host.show_lane(paint, "Win chance", LANE_TIP, 30)
        self.review = review

    def _choose(self, item: QTreeWidgetItem) -> None:
        if self.result:
            self._chosen_move = self.result.candidates[
                self.candidates.indexOfTopLevelItem(item)
            ].move
            QTimer.singleShot(0, self, lambda: self._show(self.result or ""))

    def _jump(self, item: QTreeWidgetItem) -> None:
        for mistake in self.review.mistakes[self.mistakes.indexOfTopLevelItem(item) :][:1]:
            self._host.seek(mistake.t)

    def _id(self, play: Play) -> str:
        return self._host.project.current_id(play.action_id)

    def _named(self, play: Play | None) -> str:
        if not (play and play.board_xy):
            return self._id(play) if play else "wait"
        grid = self._host.project.settings.grid
        return "{} at {}, {}".format(self._id(play), *grid.coordinates(grid.cell_at(play.board_xy)))

    def _item(self, play: Play | None, *texts: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(texts)
        item.setIcon(
            0, theme.swatch(colour_of(self._host.project.settings, self._id(play) if play else ""))
        )
        return item
