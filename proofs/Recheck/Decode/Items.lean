import Recheck.Decode.Terms

/-! Reads a certificate's declarations and its `steps`, which are the items of its rule. -/

namespace Recheck

open Rulec Json

/-- A table or clause of a set. -/
structure Table where
  name : String
  appliedBy : String
  columns : List String
  outputs : List (String × Ty)
  overrides : List (String × Option Nat)
  rows : List Row

inductive Body
  | item (item : Item) (evidence : Evidence) | tally (t : Tally) | fold (f : Fold) (evidence : Option Evidence)

/-- One of the certificate's `steps`. -/
structure Entry where
  kind : String
  /-- `none` for the walk. -/
  phase : Option Phase
  body : Body
  appliedBy : String := ""
  tables : List Table := []

/-- The expansion of sugar numbers the rows that it adds from here. -/
def internalRows : Nat := 1000000

/-- The table that the author wrote. An internal one has that name, then a dot. -/
def writtenTable (row : Row) : String := .ofList (row.table.toList.takeWhile (· ≠ '.'))

def readRange : Json → Check (Rat × Rat) := asPair asRat asRat

/-- The least and greatest date, time or digits that a caller can send. -/
def sendable : Kind → Option (Rat × Rat)
  | .date => some (-719162, 2932896)
  | .time => some (0, 24 * 60 - 1)
  | .digits width => some (0, (10 ^ width - 1 : Nat))
  | _ => none

def readDecl (enums : Enums) (json : Json) : Check Decl := do
  let name ← json.read "name" readName
  let type ← json.read "type" (readType enums)
  let range ← json.read "range" (orNull readRange)
  ensure (range.isSome = type.kind.ordered) "types" s!"{name} must have a range if and only if it is ordered"
  ensure (type.kind = .rate → type.step.isSome) "types" s!"{name} has no step"
  let (low, high) := range.getD (0, 0)
  ensure ((sendable type.kind).all fun (least, greatest) => least ≤ low && high ≤ greatest) "interval"
    s!"the range of {name} has values that cannot be sent"
  return { name, type, low, high, shape := (← json.read? "from" (orNull asText)).join }

def readOutput (enums : Enums) (json : Json) : Check (Output ⊕ ListOutput) := do
  let name ← json.read "name" readName
  let type ← json.read "type" (readType enums)
  let rounding ← json.read "round" (orNull (asPair (asOneOf modes) asRat))
  match ← json.read? "source" asText, ← json.read? "items" (asList asText) with
  | some source, none => return .inl { name, type, source, rounding }
  | none, some items =>
    ensure (!type.optional) "types" s!"the list {name} is optional"
    return .inr { name, type, items, grid := rounding.map (·.2) }
  | _, _ => malformed "one of source and items"

def readConstraint : Json → Check Constraint
  | .list [.text left, op, .text right] => return ⟨left, ← op.asOneOf comparisons, right⟩
  | _ => malformed "a constraint"

def readExtent : Json → Check (Rat × Rat × Nat)
  | .list [low, high, scale] => return (← low.asRat, ← high.asRat, ← scale.asNat)
  | _ => malformed "an extent"

def readDefinition (enums : Enums) (kind : String) (json : Json) : Check Body := do
  let type ← json.read "type" (readType enums)
  return .item
    (.define {
      name := ← json.read "name" readName, type, expr := ← json.read "expression" (readExpr enums type)
      claim := ← json.read "claim" (orNull readRange), binding := kind = "binding", constraint := kind = "constraint" })
    { extent := ← json.read "extent" (orNull readExtent), proofs := ← json.read "proofs" (asObject readTree) }

def readTable (outputs : List (String × Ty)) (json : Json) : Check Table := do
  let name ← json.read "name" readName
  let first ← json.read "policy" (asOneOf [("unique", false), ("first", true)])
  let overrides ← json.read "overrides" (asList (asPair asText (orNull asNat)))
  let columns ← json.read "inputs" (asList asText)
  let rows ← json.read "rows" <| asList fun row => do
    let cells ← row.read "cells" (asList readCell)
    let written ← row.read "outputs" (asList readOutCell)
    ensure (cells.length = columns.length ∧ written.length = outputs.length) "rows" s!"a row does not fit {name}"
    ensure ((outputs.zip written).all fun
      | ((_, type), .value v) => type.kind.numeric || v.number.den = 1
      | _ => true) "types" "a date, a time or digits are a fraction"
    return {
      index := 0, table := name, number := ← row.read "number" asNat, label := ← row.read "label" asText
      first, overrides
      cells := (columns.zip cells).filterMap fun (x, cell) => cell.map (x, ·)
      outputs := (outputs.map (·.1)).zip written }
  return { name, columns, outputs, overrides, rows, appliedBy := ← json.read "applied_by" asText }

def readReach (signature : Signature) (json : Json) : Check Reach :=
  match json.find? "call", json.find? "dead", json.find? "unknown" with
  | some call, none, none => .call <$> signature.readCall call
  | none, some tree, none => .dead <$> readTree tree
  | none, none, some (.bool true) => .ok .unknown
  | _, _, _ => malformed "one of call, dead and unknown"

def readRowSet (enums : Enums) (signature : Signature) (json : Json) : Check (Body × List Table) := do
  let outputs ← json.read "outputs" <| asList fun column =>
    return (← column.read "name" readName, ← column.read "type" (readType enums))
  let tables ← json.read "tables" (asList (readTable outputs))
  let name := (← need tables.head? "rows" "a set has no table").name
  let rows := (tables.reverse.flatMap (·.rows)).zipIdx.map fun (row, index) => { row with index }
  let evidence := { tree := ← json.read "tree" readTree, reach := ← json.read "reach" (asList (readReach signature)) }
  return (.item (.set { name, outputs, rows }) evidence, tables)

def readTally (enums : Enums) (counts : Bool) (json : Json) : Check Tally := do
  let (low, high) ← json.read "range" readRange
  return {
    name := ← json.read "name" readName, type := ← json.read "type" (readType enums), low, high
    column := ← json.read "column" asText, counted :=
      ← if counts then some <$> json.read "counted" readValue else pure none }

def readArm (expr : Json → Check Expr) (json : Json) : Check (Value × Arm) := do
  let arm ← match ← json.read "action" asText, ← json.read "value" (orNull expr), ← json.read "key" (orNull expr) with
    | "next", none, none => pure Arm.next
    | "stop", none, none => pure .stop
    | "stop_with", some e, none => pure (.stopWith e)
    | "take_unique", some e, none => pure (.take true e)
    | "take_first", some e, none => pure (.take false e)
    | "keep_max", some e, some key => pure (.keepMax e key)
    | _, _, _ => malformed "an action with its value and key"
  return (.text (← json.read "verdict" asText), arm)

def readFold (enums : Enums) (json : Json) : Check Fold := do
  let type ← json.read "type" (readType enums)
  let expr := readExpr enums type
  return {
    name := ← json.read "name" readName, type, column := ← json.read "column" asText
    arms := ← json.read "arms" (asList (readArm expr)), empty := ← json.read "empty" expr, exhausted :=
      ← json.read "exhausted" expr }

def readEntry (enums : Enums) (signature : Signature) (json : Json) : Check Entry := do
  let kind ← json.read "step" asText
  let phase ← json.read
    "phase" (asOneOf [("before", some .before), ("each", some .each), ("walk", none), ("after", some .after)])
  match kind with
  | "derive" | "define" | "result" | "binding" | "constraint" =>
    let body ← readDefinition enums kind json
    return { kind, phase, body, appliedBy := ← json.read "applied_by" asText }
  | "set" =>
    let (body, tables) ← readRowSet enums signature json
    return { kind, phase, body, tables }
  | "count" | "sum" => return { kind, phase, body := .tally (← readTally enums (kind = "count") json) }
  | "fold" =>
    let proofs ← json.read? "proofs" (asObject readTree)
    return { kind, phase, body := .fold (← readFold enums json) (proofs.map ({ proofs := · })) }
  | _ => malformed "a kind of step"

end Recheck
