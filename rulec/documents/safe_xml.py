"""XML from outside, read without entities."""

from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from rulec.documents.errors import SourceError


def parsed_xml(xml: bytes) -> Element:
    try:
        root: Element = ElementTree.fromstring(xml, forbid_dtd=True)
    except DefusedXmlException:
        raise SourceError("the text has a DOCTYPE, like a web page or an XML bomb") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise SourceError(f"the text is not XML: {error}") from None
    return root
