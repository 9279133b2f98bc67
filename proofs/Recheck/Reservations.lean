import Recheck.Decode
import Rulec.Check

/-! Lists what a certificate that passes still leaves open. -/

namespace Recheck

open Rulec

inductive Reservation | trusted (what : String) | neverFires (what : String) | notProved (what : String)

def Reservation.line : Reservation → String
  | .trusted what => s!"taken on trust: {what}"
  | .neverFires what => s!"never fires: {what}"
  | .notProved what => s!"not proved: {what}"

def rowReservations (c : Certificate) : List Reservation :=
  let sets := c.sets.map fun (set, _) => (set.name, set.rows.toArray)
  let title (id : RowId) := (((sets.lookup id.1).bind (·[id.2]?)).map (·.title)).getD s!"{id.1} index {id.2}"
  let pairs := c.undecidedPairs.map fun (a, b) => s!"that {title a} and {title b} do not overlap"
  (sortedSet pairs).map .notProved
    ++ (c.rowsWhere (· matches .unknown)).map (fun id => .notProved s!"that {title id} can fire")
    ++ c.deadRows.map fun id => .neverFires (title id)

def contractReservations (c : Contract) (origin : Origin) : List Reservation :=
  .trusted s!"that the certificate's reading of {origin.file} allows every message that the contract does"
    :: origin.unread.map (fun condition => .trusted s!"{origin.file}: {condition} was not read")
    ++ (c.readings.filter (·.sendsDateAsText)).map
      (fun r => .trusted s!"that the text sent for {r.input.name} is a date that the rule admits")
    ++ (c.readings.filter (·.tree.isNone)).map
      (fun r => .notProved s!"that {origin.file} keeps {r.input.name} to what the rule admits")
    ++ (c.constraints.filter (·.2.isNone)).map fun (i, _) => .notProved s!"that {origin.file} keeps constraint {i + 1}"

def Document.reservations (doc : Document) : List Reservation :=
  let c := doc.certificate
  doc.applied.map (fun name =>
    .trusted s!"that apply {name} meets its rule's constraints, and the ranges of its optional inputs")
    ++ (c.contracts.zip doc.origins).flatMap (fun (contract, origin) => contractReservations contract origin)
    ++ rowReservations c
    ++ (c.machine.toList.flatMap (·.undecided)).map (fun claim => .notProved s!"the machine's claim {claim}")
    ++ if c.lacksFoldEvidence then
      [.notProved "the conditions of an allocate inside the fold, without which no theorem applies"] else []

end Recheck
