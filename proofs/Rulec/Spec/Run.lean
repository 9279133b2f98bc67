import Rulec.Spec.Items

/-! What a rule means: `Rule.run` takes a call to its outcome. -/

namespace Rulec

/-- Why a call has no answer. -/
inductive Refusal | input | contradiction | noArm
  deriving DecidableEq

/-! ### Reductions. Here an element is the `Env` that its steps leave. -/

def Tally.value (t : Tally) (elements : List Env) : Rat :=
  match t.counted with
  | some v => (elements.countP fun element => element t.column = v : Nat)
  | none => (elements.map fun element => (element t.column).number).sum

def Tally.admits (t : Tally) (elements : List Env) : Bool := t.low ≤ t.value elements && t.value elements ≤ t.high

def Extreme.op (x : Extreme) : Op := if x.greatest then .max else .min

def Extreme.candidates (x : Extreme) (elements : List Env) : List Rat :=
  (elements.filter fun element => x.filter.all (element · = .bool true)).map fun element => (element x.column).number

def Extreme.value (x : Extreme) (env : Env) (elements : List Env) : Value :=
  match x.candidates elements with
  | [] => x.empty.eval env
  | first :: rest => .num (rest.foldl x.op.apply first)

def Fold.finish (f : Fold) (env : Env) (taken : Option Value) (kept : Option (Value × Rat)) : Value :=
  f.exhausted.eval (extend env [("held", taken.getD ((kept.map (·.1)).getD (f.empty.eval env)))])

def Fold.loop (f : Fold) (env : Env) (taken : Option Value) (kept : Option (Value × Rat)) :
    List Env → Except Refusal Value
  | [] => .ok (f.finish env taken kept)
  | element :: rest =>
    match f.arms.lookup (element f.column) with
    | none => .error .noArm
    | some .next => f.loop env taken kept rest
    | some .stop => .ok (f.finish env taken kept)
    | some (.stopWith e) => .ok (e.eval element)
    | some (.take unique e) =>
      if unique && taken.isSome then .error .contradiction
      else f.loop env (some (taken.getD (e.eval element))) kept rest
    | some (.keepMax e key) =>
      let k := (key.eval element).number
      f.loop env taken (if kept.all (·.2 < k) then some (e.eval element, k) else kept) rest

def Reduction.result (env : Env) (elements : List Env) : Reduction → Except Refusal Value
  | .tally t => if t.admits elements then .ok (.num (t.value elements)) else .error .input
  | .extreme x => .ok (x.value env elements)
  | .fold f => if elements.isEmpty then .ok (f.empty.eval env) else f.loop env none none elements

def Reduction.refusal (r : Reduction) (env : Env) (elements : List Env) : Option Refusal :=
  match r.result env elements with
  | .ok _ => none
  | .error refusal => some refusal

def Reduction.value (r : Reduction) (env : Env) (elements : List Env) : Value :=
  (r.result env elements).toOption.getD .absent

/-- It is a fold, and looks at no element after this one. -/
def Reduction.stopsAt (element : Env) : Reduction → Bool
  | .tally _ | .extreme _ => false
  | .fold f => f.arms.lookup (element f.column) matches some .stop | some (.stopWith _)

/-! ### Spreads -/

/-- The share of each weight in turn: what `allocate` gives up to and including it, less what it gave before. -/
def shares (total whole before : Rat) : List Rat → List Int
  | [] => []
  | weight :: rest =>
    (allocate total (before + weight) whole - allocate total before whole) :: shares total whole (before + weight) rest

def Spread.shares (s : Spread) (env : Env) (elements : List Env) : List Int :=
  Rulec.shares (env s.total).number (env s.whole).number 0 (elements.map fun element => (element s.weight).number)

/-- There is something to share, and no weight to share it by. -/
def Spread.refuses (s : Spread) (env : Env) : Bool := (env s.whole).number = 0 && (env s.total).number ≠ 0

/-! ### Stages -/

/-- The values that are bound once, and those of each element of each list. -/
structure Values where
  env : Env
  lists : String → List Env

/-- `inner` for these names, and `outer` for all others. -/
def overlay {α} (names : List String) (inner outer : String → α) (x : String) : α :=
  if x ∈ names then inner x else outer x

/-- The elements of a list as a pass meets them: with their own values, and all that is bound once. -/
def Rule.elements (rule : Rule) (values : Values) (list : String) : List Env :=
  let own := rule.perElement
  (values.lists list).map (overlay own · values.env)

/-- A pass began with the values `env`, and these elements came through its steps. -/
structure Walk where
  pass : Pass
  env : Env
  elements : List Env

structure Outcome where
  /-- Every item that ran, in order. -/
  visits : List Visit
  /-- Every pass that began, in order. -/
  walks : List Walk
  final : Except Refusal Values

/-- The final values, from which `Output.value` reads the answer. -/
def Outcome.result (outcome : Outcome) : Except Refusal Env := outcome.final.map (·.env)

/-- Finds the rows that match. The meaning is `Item.matching`, and the program has a faster way to the same rows. -/
abbrev Matcher := Env → Item → List Row

/-- Runs the steps for one element, up to an item that refuses the call. -/
def runSteps (matching : Matcher) (share : Spread → Int) : List Step → Env → Env × List Visit
  | [], env => (env, [])
  | .spread s :: rest, env => runSteps matching share rest (extend env [(s.name, .num (share s))])
  | .item item :: rest, env =>
    let visit : Visit := ⟨item, env, matching env item⟩
    if visit.refuses then (env, [visit]) else
    let later := runSteps matching share rest visit.after
    (later.1, visit :: later.2)

def Pass.shares (p : Pass) (env : Env) (elements : List Env) : List (Spread × Array Int) :=
  p.spreads.map fun s => (s, (s.shares env elements).toArray)

def shareAt (shares : List (Spread × Array Int)) (position : Nat) (s : Spread) : Int :=
  ((shares.lookup s).bind (·[position]?)).getD 0

def Pass.runEach (p : Pass) (matching : Matcher) (env : Env) (elements : List Env) : List (Env × List Visit) :=
  let shares := p.shares env elements
  elements.zipIdx.map fun (element, position) => runSteps matching (shareAt shares position) p.steps element

/-- Nothing but its reductions needs the elements of this pass. -/
def Rule.mayEndEarly (rule : Rule) (p : Pass) : Bool :=
  !p.reductions.isEmpty && rule.passes.countP (·.over = p.over) = 1
    && !(Stage.pass p).items.any Item.isCondition && rule.eachOutputs.all (·.1 ≠ p.over)

/-- How many elements a pass visits. It may end once all its reductions have stopped. -/
def Rule.visited (rule : Rule) (p : Pass) (elements : List Env) : Nat :=
  if rule.mayEndEarly p then (p.reductions.map fun r => elements.findIdx r.stopsAt + 1).foldl max 0
  else elements.length

def Pass.run (p : Pass) (rule : Rule) (matching : Matcher) (values : Values) : Outcome :=
  let env := values.env
  if p.spreads.any (·.refuses env) then ⟨[], [⟨p, env, []⟩], .error .input⟩ else
  let each := p.runEach matching env (rule.elements values p.over)
  match each.findIdx? (·.2.any Visit.refuses) with
  | some refused => ⟨(each.take (refused + 1)).flatMap (·.2), [⟨p, env, (each.take refused).map (·.1)⟩], .error .input⟩
  | none =>
    let elements := each.map (·.1)
    { visits := (each.take (rule.visited p elements)).flatMap (·.2)
      walks := [⟨p, env, elements⟩]
      final := match p.reductions.findSome? (·.refusal env elements) with
        | some refusal => .error refusal
        | none => .ok ⟨extend env (p.reductions.map fun r => (r.name, r.value env elements)),
          extend values.lists [(p.over, elements)]⟩ }

def Stage.run (rule : Rule) (matching : Matcher) (values : Values) : Stage → Outcome
  | .pass p => p.run rule matching values
  | .once item =>
    let visit : Visit := ⟨item, values.env, matching values.env item⟩
    ⟨[visit], [], if visit.refuses then .error .input else .ok { values with env := visit.after }⟩

def Rule.runStages (rule : Rule) (matching : Matcher) : List Stage → Values → Outcome
  | [], values => ⟨[], [], .ok values⟩
  | stage :: rest, values =>
    let first := stage.run rule matching values
    match first.final with
    | .error _ => first
    | .ok values =>
      let later := rule.runStages matching rest values
      ⟨first.visits ++ later.visits, first.walks ++ later.walks, later.final⟩

/-! ### Calls -/

structure Call where
  inputs : Env
  lists : String → List Env := fun _ => []

def Constraint.holds (c : Constraint) (env : Env) : Bool :=
  c.op.holds (env c.left).number (env c.right).number

/-- The high end of each count of a list. -/
def Rule.lengthLimits (rule : Rule) (list : String) : List Rat :=
  (rule.passes.filter (·.over = list)).flatMap fun p => p.reductions.filterMap fun
    | .tally t => t.counted.map fun _ => t.high
    | _ => none

/-- Each field is in its range, and no list is longer than the high end of one of its counts. -/
def Rule.listsInBounds (rule : Rule) (lists : String → List Env) : Bool :=
  rule.lists.all fun (list, fields) =>
    (lists list).all (fun element => fields.all fun d => d.admits (element d.name))
      && (rule.lengthLimits list).all (((lists list).length : Rat) ≤ ·)

/-- What is tested before any item runs. -/
def Rule.inBounds (rule : Rule) (call : Call) : Bool :=
  rule.inputs.all (fun d => d.admits (call.inputs d.name)) && rule.listsInBounds call.lists
    && rule.constraints.all (·.holds call.inputs)

def Rule.runWith (rule : Rule) (matching : Matcher) (call : Call) : Outcome :=
  if rule.inBounds call then rule.runStages matching rule.stages ⟨call.inputs, call.lists⟩ else ⟨[], [], .error .input⟩

def Rule.run (rule : Rule) : Call → Outcome := rule.runWith Item.matching

def Visit.breaksConstraint (visit : Visit) : Bool := visit.refuses && visit.item matches .define { constraint := true, .. }

/-- The call is in bounds, and no `constraint` step refuses it. -/
def Rule.admits (rule : Rule) (call : Call) : Bool :=
  rule.inBounds call && !(rule.run call).visits.any Visit.breaksConstraint

def Output.value (o : Output) (env : Env) : Value :=
  match o.rounding, env o.source with
  | some (mode, grid), .num q => .num (mode.round q grid)
  | _, v => v

def ListOutput.value (o : ListOutput) (env : Env) : List Value := (o.items.map env).filter (· ≠ .absent)

end Rulec
