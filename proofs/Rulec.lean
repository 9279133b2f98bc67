import Rulec.Example
