"""XML from outside, read without entities."""

from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from rulec.documents.errors import Refused


def parsed_xml(xml: bytes) -> Element:
    try:
        root: Element = ElementTree.fromstring(xml, forbid_dtd=True)
    except DefusedXmlException:
        raise Refused("the text has a DOCTYPE, like a web page or an XML bomb") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise Refused(f"the text is not XML: {error}") from None
    return root
