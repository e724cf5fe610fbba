"""Small files that need no LibreOffice."""

import io
import zipfile

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, StreamObject

from gui_gym.envs.libreoffice.shared import stable_bytes
from tests.rewards.metrics import decks, documents, media, sheets

SHEET, BODY = "xl/worksheets/sheet1.xml", "word/document.xml"


def workbook(*edits):
    return stable_bytes(sheets.workbook(*edits).save)


def document(*edits):
    return stable_bytes(documents.report(*edits).save)


def deck(*edits):
    return stable_bytes(decks.deck(*edits).save)


def picture(kind="PNG"):
    media.slide("Sales").resize((64, 36)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def rewritten(content, part, change):
    return sheets.rewritten(io.BytesIO(content), io.BytesIO(), part, change).getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as made:
        for name, content in members.items():
            made.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def lines(*texts):
    """What draws lines of text in a PDF."""
    return b"BT /F 12 Tf 14 TL 20 700 Td %s ET" % b" T* ".join(b"(%s) Tj" % x for x in texts)


def pdf(*drawings, forms=(), repeats=1):
    """A page for each drawing. Any drawing may place the forms, as /X0, /X1 and so on."""
    writer = PdfWriter()

    def entries(**values):
        return DictionaryObject(
            {
                NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
                for key, value in values.items()
            }
        )

    def stream(data, **values):
        made = StreamObject()
        made.set_data(data)
        made.update(entries(**values))
        return writer._add_object(made)

    font = entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    placed = {f"X{n}": stream(form, Subtype="/Form") for n, form in enumerate(forms)}
    resources = entries(Font=entries(F=font), XObject=entries(**placed))
    for drawing in drawings:
        contents = ArrayObject([stream(drawing)] * repeats)
        writer.add_blank_page(612, 792).update(entries(Resources=resources, Contents=contents))
    writer.write(file := io.BytesIO())
    return file.getvalue()
