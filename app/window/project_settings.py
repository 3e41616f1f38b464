"""The dialog for the project's settings, and the open recording's regions."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from kibitz.app.jobs.job import failure_message
from kibitz.app.panels.settings import Setting, SettingEditor
from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.app.widgets.basic import label, number_box, row
from kibitz.core.geometry import MAX_GRID_SIDE, MAX_SLOTS, Grid
from kibitz.core.plugins import PLUGIN_ERRORS
from kibitz.core.project import edits
from kibitz.core.project.project import Project
from kibitz.core.project.settings import MAX_LEAD_S, Value


def edit(parent: QWidget, document: Document, playhead: Playhead, added: Sequence[Setting]) -> None:
    """Show the dialog, with the rows that plug-ins have `added`, and save it as one undo step."""
    settings, recording, regions = document.project.settings, playhead.recording, playhead.regions
    dialog = QDialog(parent)
    dialog.setWindowTitle("Project settings")
    columns, rows = (
        _spin(value, MAX_GRID_SIDE) for value in (settings.grid.columns, settings.grid.rows)
    )
    lead = QDoubleSpinBox(maximum=MAX_LEAD_S, singleStep=0.1, suffix=" s", value=settings.lead_s)
    slots = _spin(regions.slots if regions else 4, MAX_SLOTS)
    editors = {each: _editor(each, settings.value(each.key)) for each in added}
    untouched = {setting: editor.value() for setting, editor in editors.items()}
    own = QCheckBox("This recording has regions of its own")
    own.setChecked(bool(recording and recording.regions))
    hand, gauge = QCheckBox("Use the hand"), QCheckBox("Use the gauge")
    for box, rect in ((hand, regions and regions.hand), (gauge, regions and regions.gauge)):
        box.setChecked(bool(rect))
        box.setEnabled(bool(rect))
    slots.setEnabled(regions is not None)
    own.setEnabled(regions is not None)
    buttons = QDialogButtonBox(
        QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
    )
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)

    form = QFormLayout(dialog)
    form.addRow("Grid", row(columns, label("columns by"), rows, label("rows")))
    form.addRow("Lead", row(lead, label("ahead of a move"), None))
    for setting, editor in editors.items():
        form.addRow(label(setting.title), editor.widget)
    form.addRow("Slots in the hand", slots)
    for widget in (
        hand,
        gauge,
        own,
        label("Labels are kept. Train again to use a change.", "quiet"),
        buttons,
    ):
        form.addRow(widget)

    def change(project: Project) -> Project:
        project = edits.change_settings(
            project,
            grid=Grid(columns.value(), rows.value()),
            lead_s=lead.value(),
        )
        for setting, editor in editors.items():
            # A stored value that the row cannot show is kept until the user changes the row.
            if editor.value() != untouched[setting]:
                project = edits.set_value(project, setting.key, editor.value())
        if not (recording and regions):
            return project
        changed = replace(
            regions,
            slots=slots.value(),
            hand=regions.hand if hand.isChecked() else None,
            gauge=regions.gauge if gauge.isChecked() else None,
        )
        if recording.regions and not own.isChecked():
            shared = edits.change_recording(project, recording.name, regions=None)
            return shared if shared.regions_of(shared.recording(recording.name)) else project
        if changed == regions and own.isChecked() == bool(recording.regions):
            return project
        return edits.mark_regions(project, recording.name, changed, only_here=own.isChecked())

    if dialog.exec():
        document.apply("Change the settings", change)
    dialog.deleteLater()


def _editor(setting: Setting, value: Value) -> SettingEditor:
    """Return a setting's editor, or else its plug-in's error, so that the other rows still work."""
    try:
        return setting.editor(value)
    except PLUGIN_ERRORS as error:
        return SettingEditor(label(failure_message(error), "alert", wrap=True), lambda: value)


def _spin(value: int, maximum: int) -> QSpinBox:
    box = number_box(1, maximum)
    box.setValue(value)
    return box
