"""Plain writers of workbooks and of MATLAB's, NumPy's and LabVIEW's files, from their specifications."""

import io
import struct
import zipfile
import zlib
from xml.sax.saxutils import escape

RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STYLES = """<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-407]dd\\.mm\\.yy\\ hh:mm"/>
<numFmt numFmtId="165" formatCode="[h]:mm"/>
<numFmt numFmtId="166" formatCode="[Red]0.0 &quot;days&quot;"/></numFmts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/>
<xf numFmtId="165"/><xf numFmtId="166"/></cellXfs>
</styleSheet>"""


class Raw(str):
    """A cell as XML, from its attributes to its last child."""


def styled(style, value):
    return Raw(f's="{["date", "date and time", "hours", "unit"].index(style) + 1}"><v>{value}</v>')


def formula(text, result):
    return Raw(f"><f>{text}</f><v>{result}</v>")


def sheet_xml(rows, strings, merged):
    lines = []
    for number, row in enumerate(rows, 1):
        cells = ""
        for letter, value in zip("ABCDEFGHIJ", row, strict=False):
            if isinstance(value, bool):
                value = Raw(f't="b"><v>{value:d}</v>')
            elif isinstance(value, int | float):
                value = Raw(f"><v>{value}</v>")
            elif value is None:
                value = Raw(">")
            elif not isinstance(value, Raw):
                value = Raw(f't="s"><v>{strings.setdefault(value, len(strings))}</v>')
            cells += f'<c r="{letter}{number}" {value}</c>'
        lines.append(f'<row r="{number}">{cells}</row>' if row else f'<row r="{number}"/>')
    merges = "".join(f'<mergeCell ref="{cells}"/>' for cells in merged)
    return f"<worksheet><sheetData>{''.join(lines)}</sheetData><mergeCells>{merges}</mergeCells></worksheet>"


def workbook(sheets, hidden=(), merged=(), from_1904=False, edit=lambda xml: xml):
    """`sheets` is the rows of one sheet, or those of several by name. `edit` may change each part."""
    sheets = sheets if isinstance(sheets, dict) else {"Sheet1": sheets}
    strings, parts, names, relations = {}, {}, "", ""
    for number, (name, rows) in enumerate(sheets.items()):
        parts[f"xl/worksheets/{number}.xml"] = sheet_xml(rows, strings, merged)
        names += (
            f'<sheet name="{name}" state="{"hidden" if name in hidden else "visible"}" r:id="r{number}"/>'
        )
        relations += (
            f'<Relationship Id="r{number}" Type="{RELATION}/worksheet" Target="worksheets/{number}.xml"/>'
        )
    parts["xl/workbook.xml"] = (
        f'<workbook><workbookPr date1904="{from_1904:d}"/><sheets>{names}</sheets></workbook>'
    )
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{relations}</Relationships>"
    parts["xl/styles.xml"] = STYLES
    parts["xl/sharedStrings.xml"] = (
        f"<sst>{''.join(f'<si><t>{escape(text)}</t></si>' for text in strings)}</sst>"
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, edit(xml))
    return file.getvalue()


class Mat:
    """Arrays are bytes, and `file` joins them."""

    def __init__(self, order="<"):
        self.order = order

    def pack(self, code, *values):
        return struct.pack(f"{self.order}{len(values)}{code}", *values)

    def element(self, kind, data):
        return self.pack("I", kind, len(data)) + data + bytes(-len(data) % 8)

    def array(self, name, kind, shape, content):
        start = self.element(6, self.pack("I", kind, 0)) + self.element(5, self.pack("i", *shape))
        return self.element(14, start + self.element(1, name.encode()) + content)

    def numbers(self, name, values, shape=None, flags=0):
        """Like MATLAB, it stores doubles as bytes if they fit."""
        kind, code = (2, "B") if all(value in range(256) for value in values) else (9, "d")
        return self.array(
            name, 6 | flags, shape or (len(values), 1), self.element(kind, self.pack(code, *values))
        )

    def text(self, text):
        return self.array("", 4, (1, len(text)), self.element(4, self.pack("H", *map(ord, text))))

    def texts(self, name, texts):
        return self.array(name, 1, (len(texts), 1), b"".join(map(self.text, texts)))

    def struct(self, name, *elements):
        fields = self.element(1, b"".join(field.encode().ljust(32, b"\0") for field in elements[0]))
        width = self.pack("I", 4 << 16 | 5, 32)
        values = b"".join(value for element in elements for value in element.values())
        return self.array(name, 2, (1, len(elements)), width + fields + values)

    def object(self, name, class_name):
        names = b"".join(self.element(1, text.encode()) for text in (name, "MCOS", class_name))
        return self.element(14, self.element(6, self.pack("I", 17, 0)) + names + self.numbers("", [1, 2]))

    def file(self, *arrays, packed=True):
        if packed:
            arrays = [self.pack("I", 15, len(data)) + data for data in map(zlib.compress, arrays)]
        return b"MATLAB 5.0 MAT-file".ljust(124) + self.pack("H", 0x100, 0x4D49) + b"".join(arrays)


def npy(description, shape, data, by_column=False):
    header = repr({"descr": description, "fortran_order": by_column, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def lvm_segment(rows, names=("Fx", "Fz"), x0=0, steps=(0.5, 0.5), unit="Newtons"):
    header = [
        ["Channels", 2],
        ["Samples", len(rows), len(rows)],
        ["Y_Unit_Label", unit, unit],
        ["X0", x0, x0],
    ]
    return [
        [""],
        *header,
        ["Delta_X", *steps],
        ["***End_of_Header***"],
        ["X_Value", *names, "Comment"],
        *rows,
    ]


def lvm(*segments, x_columns="One", separator="\t", decimal="."):
    lines = [["LabVIEW Measurement", ""], ["Decimal_Separator", decimal], ["X_Columns", x_columns]]
    lines += [["***End_of_Header***", ""], *(line for segment in segments for line in segment)]
    return "".join(
        separator.join(str(cell).replace(".", decimal) for cell in line) + "\r\n" for line in lines
    ).encode()
