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
  | item (item : Item) (evidence : Evidence) | spread (s : Spread)
    | reduction (r : Reduction) (evidence : Option Evidence)

inductive Phase | before | each | walk | after
  deriving DecidableEq

/-- One of the certificate's `steps`. -/
structure Entry where
  kind : String
  phase : Phase
  /-- The index of its pass, if it is in one. -/
  pass : Option Nat
  body : Body
  appliedBy : String := ""
  tables : List Table := []
  /-- The range of a `claim` line or an output that comes without its proof. `body` does not claim it. -/
  undecided : Option (Rat × Rat) := none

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

inductive AnyOutput | single (o : Output) | each (list : String) (o : Output) | listed (o : ListOutput)

def AnyOutput.name : AnyOutput → String
  | .single { name, .. } | .each _ { name, .. } | .listed { name, .. } => name

def readOutput (enums : Enums) (json : Json) : Check AnyOutput := do
  let name ← json.read "name" readName
  let type ← json.read "type" (readType enums)
  let rounding ← json.read "round" (orNull (asPair (asOneOf modes) asRat))
  let over := (← json.read? "over" (orNull asText)).join
  match ← json.read? "source" asText, ← json.read? "items" (asList asText), over with
  | some source, none, none => return .single { name, type, source, rounding }
  | some source, none, some owner => return .each owner { name, type, source, rounding }
  | none, some items, none =>
    ensure (!type.optional) "types" s!"the list {name} is optional"
    return .listed { name, type, items, grid := rounding.map (·.2) }
  | _, _, _ => malformed "one of source and items"

def readConstraint : Json → Check Constraint
  | .list [.text left, op, .text right] => return ⟨left, ← op.asOneOf comparisons, right⟩
  | _ => malformed "a constraint"

def readExtent : Json → Check (Rat × Rat × Nat)
  | .list [low, high, scale] => return (← low.asRat, ← high.asRat, ← scale.asNat)
  | _ => malformed "an extent"

def readLemma (json : Json) : Check Lemma :=
  return ⟨← json.read "over" asText, ← json.read "weights" (asObject asRat), ← json.read "tree" readTree⟩

def readDefinition (enums : Enums) (scope : Scope) (kind : String) (json : Json) : Check (Definition × Evidence) := do
  let type ← json.read "type" (readType enums)
  return ({
      name := ← json.read "name" readName, type, expr := ← json.read "expression" (readExpr enums scope type)
      claim := ← json.read "claim" (orNull readRange)
      binding := kind = "binding", constraint := kind = "constraint", guard := kind = "guard" },
    { extent := ← json.read "extent" (orNull readExtent), proofs := ← json.read "proofs" (asObject readTree)
      lemmas := (← json.read? "lemmas" (asList readLemma)).getD [] })

/-- It stands for a `claim` line or an output's range, and lacks a proof that it needs. Nothing rests on such a step. -/
def isUndecided (kind : String) (d : Definition) (ev : Evidence) : Bool :=
  kind = "derive" && d.name.startsWith "always." && (ev.proofs.lookup "above").isNone
    && d.claim.any fun (_, high) => ev.extent.any (high < ·.2.1)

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

def readFold (enums : Enums) (scope : Scope) (json : Json) : Check Fold := do
  let type ← json.read "type" (readType enums)
  let expr := readExpr enums (scope.add [("held", { type })]) type
  return {
    name := ← json.read "name" readName, type, column := ← json.read "column" asText
    arms := ← json.read "arms" (asList (readArm expr)), empty := ← json.read "empty" expr, exhausted :=
      ← json.read "exhausted" expr }

def readExtreme (enums : Enums) (scope : Scope) (greatest : Bool) (json : Json) : Check Extreme := do
  let type ← json.read "type" (readType enums)
  return {
    name := ← json.read "name" readName, type, greatest, column := ← json.read "column" asText
    filter := ← json.read "where" (orNull asText), empty := ← json.read "empty" (readExpr enums scope type) }

def readSpread (enums : Enums) (json : Json) : Check Spread :=
  return {
    name := ← json.read "name" readName, type := ← json.read "type" (readType enums)
    total := ← json.read "total" asText, weight := ← json.read "weight" asText, whole := ← json.read "whole" asText }

/-- The names that a step binds, with their types. -/
def readBound (enums : Enums) (json : Json) : Check (List (String × Ty)) := do
  let named (json : Json) : Check (String × Ty) :=
    return (← json.read "name" readName, ← json.read "type" (readType enums))
  if (← json.read "step" asText) = "set" then json.read "outputs" (asList named) else return [← named json]

def readEntry (enums : Enums) (scope : Scope) (signature : Signature) (json : Json) : Check Entry := do
  let kind ← json.read "step" asText
  let phase ← json.read "phase" (asOneOf [("before", .before), ("each", .each), ("walk", .walk), ("after", .after)])
  let pass ← if phase = .each ∨ phase = .walk then pure (some ((← json.read? "pass" asNat).getD 0)) else pure none
  let entry (body : Body) : Entry := { kind, phase, pass, body }
  match kind with
  | "derive" | "define" | "result" | "binding" | "constraint" | "guard" =>
    let (d, evidence) ← readDefinition enums scope kind json
    let (undecided, claim) := if isUndecided kind d evidence then (d.claim, none) else (none, d.claim)
    return { entry (.item (.define { d with claim }) evidence) with
      undecided, appliedBy := ← json.read "applied_by" asText }
  | "set" =>
    let (body, tables) ← readRowSet enums signature json
    return { entry body with tables }
  | "spread" => return entry (.spread (← readSpread enums json))
  | "count" | "sum" => return entry (.reduction (.tally (← readTally enums (kind = "count") json)) none)
  | "min" | "max" => return entry (.reduction (.extreme (← readExtreme enums scope (kind = "max") json)) none)
  | "fold" =>
    let proofs ← json.read? "proofs" (asObject readTree)
    return entry (.reduction (.fold (← readFold enums scope json)) (proofs.map ({ proofs := · })))
  | _ => malformed "a kind of step"

end Recheck
