"""Decks in each format, made without the product's writer."""

import base64
import io
import os
import shutil
import subprocess
import zipfile
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import pytest
from lxml import etree
from PIL import Image, ImageDraw
from pptx import Presentation

P = "http://schemas.openxmlformats.org/presentationml/2006/main"
MC = "http://schemas.openxmlformats.org/markup-compatibility/2006"
MANIFEST = (
    '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
    '<manifest:file-entry manifest:full-path="/" '
    'manifest:media-type="application/vnd.oasis.opendocument.presentation"/></manifest:manifest>'
)


class Page(NamedTuple):
    title: str = ""
    ms: int | None = None
    hidden: bool = False
    picture: bytes | None = None
    descr: str = ""


def drawing(k, kind="PNG", size=(400, 300)):
    image = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(image).ellipse((60 * k, 40, 60 * k + 150, 260), (200, 40 * k, 30))
    file = io.BytesIO()
    image.resize(size).save(file, kind)
    return file.getvalue()


def pptx(path, pages):
    """The slides' files are numbered backwards, as after reordering, and times stand twice."""
    deck = Presentation()
    for page in reversed(pages):
        slide = deck.slides.add_slide(deck.slide_layouts[5 if page.title else 6])
        if page.title:
            half = len(page.title) // 2
            for text in (page.title[:half], page.title[half:]):
                slide.shapes.title.text_frame.paragraphs[0].add_run().text = text
        if page.picture:
            picture = slide.shapes.add_picture(io.BytesIO(page.picture), 0, 0)
            picture.element.find(".//{*}cNvPr").set("descr", page.descr)
        if page.hidden:
            slide.element.set("show", "0")
        if page.ms is not None:
            time = f'<p:transition advTm="{page.ms}"><p:fade/></p:transition>'
            slide.element.append(
                etree.fromstring(
                    f'<mc:AlternateContent xmlns:mc="{MC}" xmlns:p="{P}" xmlns:p14="http://schemas.'
                    'microsoft.com/office/powerpoint/2010/main"><mc:Choice Requires="p14">'
                    f"{time}</mc:Choice><mc:Fallback>{time}</mc:Fallback></mc:AlternateContent>"
                )
            )
    order = deck.slides.element
    order[:] = order[::-1]
    # Unlike `save`, this leaves the files their numbers.
    deck.part.package.save(str(path))
    return path


def flat(source, path):
    """PowerPoint XML."""
    parts = []
    with zipfile.ZipFile(source) as archive:
        for name in archive.namelist():
            content = archive.read(name)
            if name.endswith((".xml", ".rels")):
                xml = etree.tostring(etree.fromstring(content), encoding="unicode")
                data = f"<pkg:xmlData>{xml}</pkg:xmlData>"
            else:
                data = f"<pkg:binaryData>{base64.encodebytes(content).decode()}</pkg:binaryData>"
            parts.append(f'<pkg:part pkg:name="/{name}">{data}</pkg:part>')
    path.write_text(
        '<?xml version="1.0" standalone="yes"?>\n<?mso-application progid="PowerPoint.Show"?>\n'
        '<pkg:package xmlns:pkg="http://schemas.microsoft.com/office/2006/xmlPackage">'
        f"{''.join(parts)}</pkg:package>",
        encoding="utf-8",
    )
    return path


def odp(path, pages, manifest=MANIFEST):
    spaces = {name: name for name in ("office", "presentation", "style", "text")}
    spaces |= {"draw": "drawing", "svg": "svg-compatible"}
    xmlns = [
        f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in spaces.items()
    ]
    styles = body = ""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.presentation")
        archive.writestr("META-INF/manifest.xml", manifest)
        for k, page in enumerate(pages):
            shown = ' presentation:visibility="hidden"' * page.hidden
            if page.ms is not None:
                minutes, seconds = divmod(page.ms / 1000, 60)
                shown += f' presentation:duration="PT00H{minutes:02.0f}M{seconds:06.3f}S"'
                shown += ' presentation:transition-type="automatic"'
            styles += f'<style:style style:name="p{k}" style:family="drawing-page">'
            styles += f"<style:drawing-page-properties{shown}/></style:style>"
            title = escape(page.title).replace(" ", "<text:s/>")
            body += f'<draw:page draw:style-name="p{k}"><draw:frame presentation:class="title">'
            body += f"<draw:text-box><text:p>{title}</text:p></draw:text-box></draw:frame>"
            if page.picture:
                archive.writestr(f"Pictures/{k}.png", page.picture)
                body += f"<draw:frame><draw:image xlink:href={quoteattr(f'Pictures/{k}.png')}/>"
                body += f"<svg:desc>{escape(page.descr)}</svg:desc></draw:frame>"
            body += "</draw:page>"
        archive.writestr(
            "content.xml",
            f'<office:document-content {" ".join(xmlns)} xmlns:xlink="http://www.w3.org/1999/xlink">'
            f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>"
            f"<office:presentation>{body}</office:presentation></office:body>"
            "</office:document-content>",
        )
    return path


def all_three(folder, pages):
    zipped = pptx(folder / "deck.pptx", pages)
    return [zipped, flat(zipped, folder / "deck.xml"), odp(folder / "deck.odp", pages)]


def saved_by_impress(sources, ending, folder):
    places = ("soffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
    places += (os.path.expandvars(r"%PROGRAMFILES%\LibreOffice\program\soffice.exe"),)
    program = next(filter(None, map(shutil.which, places)), None)
    if program is None:
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", ending, "--outdir", folder / ending]
    subprocess.run([*command, *sources], capture_output=True, timeout=300, check=True)
    saved = [folder / ending / f"{source.stem}.{ending}" for source in sources]
    if not (folder / ending).is_dir() or not any((folder / ending).iterdir()):
        pytest.skip("LibreOffice is installed without Impress")
    return saved
