import Rulec.Theorems

/-! The theorems' hypotheses can be met: Lean's kernel accepts this certificate, and refuses it once a gap is planted.

    inputs  now : stage,  vip : bool,  amount, limit : number, 0 to 100, from order;  constraint amount <= limit

    | now    | amount | -> later | receipt |
    | open   | <=49   | open     | false   |
    | open   | >=50   | closed   | true    |
    | closed | -      | closed   | false   |
    | open   | >100   | open     | true    |

    carry now -> later;  held vip;  initial open;  final closed;  never open after closed;  once receipt true
-/

namespace Rulec.Example

def stage : Ty := { kind := .enum "stage" ["open", "closed"] }
def opened : Value := .text "open"
def closed : Value := .text "closed"

def now : Decl := { name := "now", type := stage }
def vip : Decl := { name := "vip", type := { kind := .bool } }
def amount : Decl := { name := "amount", type := { kind := .number }, high := 100, shape := "order" }
def limit : Decl := { amount with name := "limit" }
def later : Output := { name := "later", type := stage, source := "later" }
def receipt : Output := { name := "receipt", type := { kind := .bool }, source := "receipt" }

def row (index : Nat) (state : Value) (limits : List (Cmp × Rat)) (next : Value) (issues : Bool) : Row where
  index := index
  table := "moves"
  number := index + 1
  cells := [("now", .oneOf [state]), ("amount", .bounds limits)]
  outputs := [("later", .value next), ("receipt", .value (.bool issues))]

/-- `threshold` is 50 in the rule above. -/
def moves (threshold : Rat) : RowSet where
  name := "moves"
  outputs := [("later", stage), ("receipt", receipt.type)]
  rows := [row 0 opened [(.le, 49)] opened false, row 1 opened [(.ge, threshold)] closed true,
    row 2 closed [] closed false, row 3 opened [(.gt, 100)] opened true]

def call (state : Value) (paid : Rat) : Call :=
  let given := [("now", state), ("vip", .bool true), ("amount", .num paid), ("limit", .num 90)]
  { inputs := extend (fun _ => .absent) given }

def noRowFits : Tree := [.cases "@moves" []]

def evidence : Evidence where
  tree := [.split "now" (.point 0), .split "amount" (.range 0 49), .covered 0 [], .covered 1 [], .covered 2 []]
  reach := [.call (call opened 0), .call (call opened 60), .call (call closed 0), .dead noRowFits]

def runs : MachineEvidence where
  machine := {
    input := now, output := later, initial := opened, held := [vip], final := [closed]
    never := [([opened], [closed])], once := [(receipt, .oneOf [.bool true])] }
  classes := [{
    held := [("vip", .range 0 1)]
    states := [(opened, { next := [opened, closed], tree := [.empty "later"], once := [⟨[closed], noRowFits⟩] }),
      (closed, { next := [closed], tree := noRowFits, once := [⟨[], noRowFits⟩] })]
    finish := [(opened, call opened 60)] }]
  undecided := []

def reading (input : Decl) : Reading := {
  input, var := input.name, absent := ⟨[]⟩, numbers := .range 0 100, offset := 0, values := [], texts := ⟨[]⟩
  tree := [Node.empty input.name] }

def order : Contract where
  shape := "order"
  model := { variables := [{ name := "amount", domain := .range 0 80 }, { name := "limit", domain := .range 80 100 }] }
  always := []
  readings := [reading amount, reading limit]
  constraints := [(0, some [.absurd [] [(0, 1)]])]

def certificate (threshold : Rat := 50) : Certificate where
  inputs := [now, vip, amount, limit]
  constraints := [⟨"amount", .le, "limit"⟩]
  stages := [.once (.set (moves threshold))]
  evidence _ := evidence
  outputs := [later, receipt]
  machine := runs
  contracts := [order]

theorem accepted : certificate.accepted := by decide +kernel

theorem gap_is_refused : (certificate 51).check matches .error { check := "gap", .. } := by decide +kernel

theorem nothing_is_left_open :
    certificate.undecidedPairs = [] ∧ certificate.rowsWithoutCall = certificate.deadRows
      ∧ certificate.deadRows = [("moves", 3)]
      ∧ order.unproved = [] := by decide +kernel

theorem a_call_fires_a_row : (certificate.rule.run (call opened 60)).trace = [("moves", 1)] := by decide +kernel

/-- The main theorem applies to every admitted call: each is answered, since this rule has no list. -/
theorem every_call_is_answered {any : Call} (admitted : certificate.rule.admits any) :
    ∃ answer, (certificate.rule.run any).final = .ok answer := by
  have outcome := (every_call_is_decided accepted admitted (by simp [Outcome.Avoids, nothing_is_left_open.1])).1
  split at outcome
  · exact ⟨_, ‹_›⟩
  · rw [Rule.run_eq (Bool.and_eq_true_iff.mp admitted).1] at outcome
    cases outcome with
    | guardFails visit d mem item => cases List.mem_singleton.mp mem; cases item
    | nothingToShareBy _ _ mem | reduction _ _ mem => cases mem

theorem a_call_is_admitted : certificate.rule.admits (call opened 60) := by decide +kernel

/-- Two tables that override each other are refused. -/
theorem cycle_is_refused :
    let rows := [{ row 0 opened [] opened false with table := "a", overrides := [("b", none)] },
      { row 1 opened [] opened false with table := "b", overrides := [("a", none)] }]
    Certificate.check { certificate with stages := [.once (.set { moves 50 with rows })] }
      matches .error { check := "precedence", .. } := by decide +kernel

theorem a_message_is_sent : order.Sends (call opened 60).inputs := by
  refine ⟨fun x => if x = "amount" then 60 else 90, ⟨?_, Facts.hold_nil⟩, Box.holds_nil, ?_⟩
  · exact List.forall_mem_cons.mpr
      ⟨Variable.holds_plain (by simp), List.forall_mem_singleton.mpr (Variable.holds_plain (by simp))⟩
  · refine List.forall_mem_cons.mpr ⟨?_, List.forall_mem_singleton.mpr ?_⟩
    all_goals exact fun _ => .inr (.inl ⟨IntSet.contains_iff.mp (by decide +kernel), by decide +kernel⟩)

/-- The machine has a run to its final state. This follows from a theorem, whose hypotheses are thereby met. -/
theorem a_run_finishes : ∃ answers, runs.machine.Run certificate.rule (fun _ => .bool true) opened answers closed := by
  have answered : (certificate.rule.run (call opened 0)).result.isOk := by decide +kernel
  have starts : runs.machine.CanStart certificate.rule (fun _ => .bool true) := by
    cases result : (certificate.rule.run (call opened 0)).result with
    | error => rw [result] at answered; cases answered
    | ok answer => exact ⟨_, answer, by decide +kernel, by decide +kernel, result⟩
  obtain ⟨answers, t, final, run⟩ := can_always_finish accepted (ev := runs) (held := fun _ => .bool true) rfl
    (by decide +kernel) (.stay _) (by decide) (by decide) starts
  cases List.mem_singleton.mp final
  exact ⟨answers, run⟩

/-! ### A rule with a list

    inputs  amount, limit : number, from 1;  constraint amount <= limit
    elements  worth : number,  now : stage
    fold now:  closed -> next;  open -> take_unique allocate(worth, amount, limit);  empty -> 0;  exhausted -> held
-/

def pick : Fold where
  name := "share"
  type := amount.type
  column := "now"
  arms := [(closed, .next), (opened, .take true (.allocate "worth" "amount" "limit"))]
  empty := .literal (.num 0) amount.type 1
  exhausted := .name "held"

def outOfRange : Tree := [.absurd [] [(0, 1)]]

/-- `least` is 1 in the rule above. -/
def sharing (least : Rat := 1) : Certificate where
  inputs := [{ amount with shape := none }, { limit with low := least, shape := none }]
  lists := [("offers", [{ amount with name := "worth", shape := none }, now])]
  constraints := [⟨"amount", .le, "limit"⟩]
  stages := [.pass { over := "offers", reductions := [.fold pick] }]
  foldEvidence _ := some { proofs := [("allocate:1:total", outOfRange), ("allocate:1:part", outOfRange),
    ("allocate:1:whole", outOfRange), ("allocate:1:share", [.absurd [(0, 1)] [(0, 1)]])] }
  outputs := [{ name := "share", type := amount.type, source := "share", rounding := some (.down, 1) }]

def offers (states : List Value) : Call :=
  { call opened 60 with
    lists := fun _ => states.map fun s => extend (fun _ => .absent) [("worth", .num 30), ("now", s)] }

theorem sharing_accepted : sharing.accepted := by decide +kernel

theorem division_by_zero_is_refused : (sharing 0).check matches .error { check := "absurd", .. } := by decide +kernel

theorem one_offer_is_answered : (sharing.rule.run (offers [closed, opened])).result.toOption.map (· "share")
    = some (.num 20) := by decide +kernel

/-- The main theorem gives the reason for a refusal. -/
theorem two_offers_are_refused :
    (sharing.rule.run (offers [opened, opened])).Refuses .contradiction := by
  have outcome := (every_call_is_decided sharing_accepted (call := offers [opened, opened]) (by decide +kernel)
    (by rintro _ ⟨⟩)).1
  have refused : (sharing.rule.run (offers [opened, opened])).final matches .error .contradiction := by decide +kernel
  split at refused
  · rename_i result; rw [result] at outcome; exact outcome
  · cases refused

/-! ### A rule with a `constraint` step, a quotient and a list output

    inputs  amount, limit : number, 0 to 100;  constraint amount <= limit
    derive part = down(amount / limit, 1), from 0 to 1;  define item : number? = part;  the output parts lists item
-/

def atMostOne : Tree :=
  [.cases "within" [0, 1], .quotient "part#1" 1, .absurd [(2, 1)] [(0, 1), (3, 1)], .absurd [(2, 1)] [(0, 1), (4, 1)],
    .absurd [] [(1, 1), (2, 1), (3, 1)], .absurd [(1, 1)] []]

def parts : ListOutput := { name := "parts", type := amount.type, items := ["item"], grid := some 1 }

/-- `constraint` is true in the rule above. -/
def dividing (constraint := true) : Certificate where
  inputs := [{ amount with shape := none }, { limit with shape := none }]
  stages := [
    .once (.define {
      name := "within", type := vip.type, constraint, expr := .compare .le (.name "amount") (.name "limit") }),
    .once (.define {
      name := "part", type := amount.type, claim := some (0, 1)
      expr := .quotient .down (.name "amount") (.name "limit") 1 amount.type 1 }),
    .once (.define { name := "item", type := { amount.type with optional := true }, expr := .name "part" })]
  evidence item :=
    if item.title = "within" then {} else { extent := some (0, 100, 1), proofs := [("above", atMostOne)] }
  outputs := []
  listOutputs := [parts]

theorem dividing_accepted : dividing.accepted := by decide +kernel

theorem a_range_needs_its_constraint : (dividing false).check matches .error { check := "absurd", .. } := by
  decide +kernel

theorem a_list_is_answered : (dividing.rule.run (call opened 90)).result.toOption.map parts.value = some [.num 1] := by
  decide +kernel

theorem a_constraint_refuses :
    dividing.rule.admits (call opened 90) ∧ dividing.rule.inBounds (call opened 91)
      ∧ !dividing.rule.admits (call opened 91) := by decide +kernel

/-! ### A rule with two passes, a guard, a spread and a lemma

    inputs  amount : number, 0 to 100;  elements lines  worth : number, 0 to 100
    guard  worth <= amount;  sum whole of worth;  share = spread(amount, worth);  sum given of share
    derive extra = given - amount, at most 0;  the output share has a value for each element
-/

def share : Spread := { name := "share", type := amount.type, total := "amount", weight := "worth", whole := "whole" }

def sumOf (name column : String) : Reduction :=
  .tally { name, type := amount.type, column, counted := none, low := 0, high := 1000 }

/-- `weight` is 1 in a true proof. -/
def spreading (weight : Rat := 1) : Certificate where
  inputs := [{ amount with shape := none }]
  lists := [("lines", [{ amount with name := "worth", shape := none }])]
  stages := [
    .pass {
      over := "lines", reductions := [sumOf "whole" "worth"]
      steps := [.item (.define {
        name := "small", type := vip.type, guard := true, expr := .compare .le (.name "worth") (.name "amount") })] },
    .pass { over := "lines", steps := [.spread share], reductions := [sumOf "given" "share"] },
    .once (.define {
      name := "extra", type := amount.type, claim := some (-100, 0),
        expr := .arith .sub (.name "given") (.name "amount") })]
  evidence item := if item.title = "small" then {} else {
    extent := some (-100, 1000, 1), proofs := [("above", [.absurd [(4, 1)] [(0, 1), (1, 1)]])]
    lemmas := [⟨"lines", [("given", weight), ("share", -1)], outOfRange⟩] }
  outputs := []
  eachOutputs := [("lines", { name := "share", type := amount.type, source := "share", rounding := some (.down, 1) })]

def lines (worths : List Rat) : Call :=
  { call opened 10 with lists := fun _ => worths.map fun worth => extend (fun _ => .absent) [("worth", .num worth)] }

theorem spreading_accepted : spreading.accepted := by decide +kernel

theorem a_wrong_weight_is_refused : (spreading 2).check matches .error { check := "absurd", .. } := by decide +kernel

theorem a_total_is_shared : (spreading.rule.run (lines [1, 1, 1])).final.toOption.map
    (fun answer => (answer.lists "lines").map (· "share")) = some [.num 3, .num 3, .num 4] := by decide +kernel

theorem a_guard_and_a_spread_refuse : [lines [1, 11], lines [0], lines []].all fun call =>
    spreading.rule.admits call && (spreading.rule.run call).final matches .error .input := by decide +kernel

end Rulec.Example
