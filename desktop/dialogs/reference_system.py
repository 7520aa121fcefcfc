"""Choose a reference system by searching its code, its name or the area that it covers."""

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from gridlens.desktop.runner import Runner
from gridlens.desktop.widgets.controls import button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.tables import TextTable, table_view
from gridlens.desktop.widgets.text import label
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.place import NO_CRS, describe_place, search_systems
from gridlens.engine.language import tr


class SystemDialog(QDialog):
    """`chosen` is a code, NO_CRS, or None to leave it to the file."""

    def __init__(self, parent: QWidget, dataset: Dataset, chosen: str | None, reason: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Reference system"))
        self.resize(720, 460)
        self.chosen, self._dataset = chosen, dataset
        self._searching, self._placing = Runner(self), Runner(self)
        self.search = named(QLineEdit(), tr("Search"))
        self.search.setPlaceholderText(tr("A code, a name or a country: 25833, UTM 33N, Germany"))
        self.search.textChanged.connect(self._search)
        self.systems = TextTable()
        self.view = table_view(tr("Reference system"), self.systems)
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.selectionModel().currentRowChanged.connect(self._pick)
        self.view.doubleClicked.connect(self.accept)
        self.place = label(wrap=True)
        self._placing.failed.connect(self._show_place)
        self.confirm = button(tr("Use this system"), self.accept, "primary")
        self.confirm.setDefault(True)
        plain = button(tr("Not on a map"), lambda: self._settle(NO_CRS))
        forget = button(tr("As in the file"), lambda: self._settle(None))
        buttons = row(plain, forget, STRETCH, button(tr("Cancel"), self.reject), self.confirm)
        why = label(reason or tr("Exported layers are placed by this system."), wrap=True)
        self.setLayout(column(why, self.search, self.view, self.place, buttons, margin=14, gap=10))
        forget.setVisible(chosen is not None and not reason)
        self.search.setText("" if chosen in (None, NO_CRS) else chosen)
        self._search(self.search.text())

    @property
    def busy(self) -> bool:
        return self._searching.busy or self._placing.busy

    def done(self, result: int) -> None:
        self._searching.close()
        self._placing.close()
        super().done(result)

    def _settle(self, chosen: str | None) -> None:
        self.chosen = chosen
        self.accept()

    def _search(self, text: str) -> None:
        self.confirm.setEnabled(False)
        self._searching.replace(lambda _: search_systems(text), self._list)

    def _list(self, systems: list[tuple[str, str, str]]) -> None:
        self.systems.fill((tr("Code"), tr("Name"), tr("Area of use")), systems)
        self.view.setColumnWidth(1, 290)
        if systems and self.search.text().strip():
            self.view.selectRow(0)
        else:
            self._describe(None)

    def _pick(self, index: QModelIndex) -> None:
        self.chosen = self.systems.rows[index.row()][0]
        self.confirm.setEnabled(True)
        self._describe(self.chosen)

    def _describe(self, crs: str | None) -> None:
        self._placing.replace(lambda _: describe_place(self._dataset, crs), self._show_place)

    def _show_place(self, text: Exception | str) -> None:
        self.place.setText(str(text))
