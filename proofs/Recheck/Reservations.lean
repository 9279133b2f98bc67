import Recheck.Decode
import Rulec.Check

/-! Lists what a certificate that passes still leaves open. -/

namespace Recheck

open Rulec

inductive Reservation
  | trusted (what : String) | notRechecked (what : String) | neverFires (what : String) | notProved (what : String)

def Reservation.line : Reservation → String
  | .trusted what => s!"taken on trust: {what}"
  | .notRechecked what => s!"not re-checked: {what}"
  | .neverFires what => s!"never fires: {what}"
  | .notProved what => s!"not proved: {what}"

def rowReservations (c : Certificate) : List Reservation :=
  let sets := c.sets.map fun (set, _) => (set.name, set.rows.toArray)
  let find (id : RowId) := (sets.lookup id.1).bind (·[id.2]?)
  let title (id : RowId) := match find id with
    | some row => Row.title { row with table := writtenTable row, number := row.number % internalRows }
    | none => s!"{id.1} index {id.2}"
  let written (ids : List RowId) := ids.filter fun id => (find id).all (·.number < internalRows)
  let pairs := c.undecidedPairs.map fun (a, b) => s!"that {title a} and {title b} do not overlap"
  (sortedSet pairs).map .notProved
    ++ (written (c.rowsWhere (· matches .unknown))).map (fun id => .notProved s!"that {title id} can fire")
    ++ (written c.deadRows).map fun id => .neverFires (title id)

def spelledAs : Kind → String
  | .date => "a date"
  | .time => "a time"
  | _ => "digits"

def contractReservations (c : Contract) (origin : Origin) : List Reservation :=
  .trusted s!"that the certificate's reading of {origin.file} allows every message that the contract does"
    :: origin.unread.map (fun condition => .trusted s!"{origin.file}: {condition} was not read")
    ++ (c.readings.filter (·.sendsUnreadText)).map (fun r =>
      .trusted s!"that the text sent for {r.input.name} is {spelledAs r.input.type.kind} that the rule admits")
    ++ (c.readings.filter (·.tree.isNone)).map
      (fun r => .notProved s!"that {origin.file} keeps {r.input.name} to what the rule admits")
    ++ (c.constraints.filter (·.2.isNone)).map fun (i, _) => .notProved s!"that {origin.file} keeps constraint {i + 1}"

/-- No evidence shows that a contract keeps a `constraint` step. -/
def conditionReservations (rule : Rule) (origin : Origin) : List Reservation :=
  let items := rule.allItems
  (items.filter (· matches .define { constraint := true, .. })).filterMap fun item =>
    let behind := (items.flatMap Item.flows).foldr (init := [item.title]) fun (x, reads) found =>
      if x ∈ found then reads ++ found else found
    let inputs := rule.inputs.filter (·.name ∈ behind)
    if inputs.isEmpty ∨ inputs.any (·.shape ≠ some origin.shape) then none
    else some (.trusted s!"that {origin.file} keeps the constraint on {", ".intercalate (inputs.map (·.name))}")

def Trend.reservation (trend : Trend) : Reservation :=
  let what := s!"that {trend.output} never {trend.never} as {trend.input} rises"
  if trend.proved then .notRechecked what else .notProved what

/-- The certificate does not say which line a claim comes from, only in which order they stand. -/
def claimReservations (entries : List Entry) : List Reservation :=
  let claims := entries.filter fun entry => entry.kind = "derive" && entry.title.startsWith "always."
  (claims.zipIdx.filter (·.1.undecided.isSome)).map fun (_, i) =>
    .notProved s!"a claim or the range of an output, number {i + 1} of the {claims.length} in the certificate"

def Document.reservations (doc : Document) : List Reservation :=
  let c := doc.certificate
  doc.applied.map (fun name =>
    .trusted s!"that apply {name} meets its rule's constraints, and the ranges of its optional inputs")
    ++ (c.contracts.zip doc.origins).flatMap (fun (contract, origin) => contractReservations contract origin)
    ++ doc.origins.flatMap (conditionReservations c.rule)
    ++ rowReservations c ++ claimReservations doc.entries ++ doc.trends.map (·.reservation)
    ++ (c.machine.toList.flatMap (·.undecided)).map (fun claim => .notProved s!"the machine's claim {claim}")
    ++ if c.lacksFoldEvidence then
      [.notProved "the conditions of an allocate inside a fold, without which no theorem applies"] else []

end Recheck
