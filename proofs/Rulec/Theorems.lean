import Rulec.Lemmas.Accepted
import Rulec.Lemmas.TaxFlags

/-! What an accepted certificate means, for every call. `Rulec/Spec` defines the words. -/

namespace Rulec

open Certificate

variable {c : Certificate} (accepted : c.accepted) {call : Call} {visit : Visit} {set : RowSet}

include accepted

/-- **Every admitted call is decided.** It gets an answer, with each output of its type, or it is refused for one of
the reasons in `Outcome.Refuses`. In each set of tables that runs, exactly one row matches and beats all others
that match, and that row fires.

`decided` leaves out a call that matches both rows of a pair that the certificate lists as undecided. It holds of
every call if `rulec-recheck --strict` passes, since no pair is then listed. -/
theorem every_call_is_decided (admitted : c.rule.admits call) (decided : (c.rule.run call).Avoids c.undecidedPairs) :
    (match (c.rule.run call).final with
      | .ok answer => (∀ o ∈ c.rule.outputs, o.type.admits (o.value answer.env))
        ∧ (∀ o ∈ c.rule.listOutputs, ∀ v ∈ o.value answer.env, o.type.admits v)
        ∧ ∀ o ∈ c.rule.eachOutputs, ∀ element ∈ answer.lists o.1, o.2.type.admits (o.2.value element)
      | .error refusal => (c.rule.run call).Refuses refusal)
    ∧ ∀ visit ∈ (c.rule.run call).visits, ∀ set, visit.item = .set set →
      ∃ winner, visit.rows.head? = some winner ∧ ∀ row, set.Wins visit.env row ↔ row = winner := by
  refine ⟨?_, fun visit ran set item => one_winner accepted decided ran item⟩
  split <;> rename_i result
  · obtain ⟨-, outputs, lists, each⟩ := answer_checked accepted result
    exact ⟨fun o mem => (outputs o mem).1, fun o mem v member => (lists o mem v member).1,
      fun o mem element member => (each o mem element member).1⟩
  · exact Rule.run_refuses admitted result fun is => (outcome_checked accepted call).arms (is ▸ result)

omit accepted in
/-- A call that is out of range, has a list that is too long, or breaks a constraint of either kind, is refused. -/
theorem other_calls_are_refused (refused : ¬c.rule.admits call) : (c.rule.run call).final = .error .input :=
  Rule.run_refused refused

/-! ### Tables -/

/-- No row beats itself, however long the chain of `overrides` and `policy first`. -/
theorem precedence_is_acyclic (item : .set set ∈ c.rule.allItems) : ∀ row ∈ set.rows, ¬set.Beats row row :=
  fun _ => RowSet.acyclic (overrides_forward accepted (mem_sets item))

/-- Whenever a set of tables runs, some row matches. -/
theorem no_gap (ran : visit ∈ (c.rule.run call).visits) (item : visit.item = .set set) :
    ∃ row ∈ set.rows, row.matches visit.env := by
  obtain ⟨_, -, decides⟩ := set_decides accepted ran item
  simpa using decides.some

/-- Of two rows that match, the one tried first beats the other, unless the pair is listed as undecided. -/
theorem no_overlap (ran : visit ∈ (c.rule.run call).visits) (item : visit.item = .set set) :
    (set.rows.filter (·.matches visit.env)).Pairwise fun a b =>
      set.Beats a b ∨ ((set.name, a.index), (set.name, b.index)) ∈ c.undecidedPairs := by
  obtain ⟨_, listed, decides⟩ := set_decides accepted ran item
  exact decides.ranked.imp (.imp_right fun pair => List.mem_flatMap.mpr ⟨_, listed, List.mem_map.mpr ⟨_, pair, rfl⟩⟩)

/-- Each row fires in some call that is answered, unless it is listed as having no call. -/
theorem every_row_reached (item : .set set ∈ c.rule.allItems) {row : Row} (mem : row ∈ set.rows)
    (unlisted : (set.name, row.index) ∉ c.rowsWithoutCall) :
    ∃ call answer, (c.rule.run call).result = .ok answer ∧ (set.name, row.index) ∈ (c.rule.run call).trace := by
  obtain ⟨_, _, -, -, reach, -⟩ := passed accepted
  exact checkReach_sound reach item mem unlisted

/-- No call fires a row that is listed as dead. -/
theorem dead_rows_never_fire : ∀ id ∈ (c.rule.run call).trace, id ∉ c.deadRows := by
  obtain ⟨_, _, -, -, reach, -⟩ := passed accepted
  intro id mem
  obtain ⟨visit, ran, fired⟩ := List.mem_filterMap.mp mem
  exact not_dead reach fired (visit_decides accepted ran)

/-! ### Values -/

/-- Every name is bound before it is read, and types and units agree everywhere. -/
theorem units_agree : c.rule.WellTyped := by
  obtain ⟨_, _, rule, -⟩ := passed accepted
  exact (checkRule_static rule).1

/-- In each item that runs, every value is of its type, in its interval and in int64, and a `derive` is in its range.
That includes the items that run before a `constraint` or a guard refuses the call. -/
theorem steps_in_range (ran : visit ∈ (c.rule.run call).visits) :
    ∃ scope, (visit.item, scope) ∈ c.rule.scopedItems ∧ scope.Holds visit.env ∧ visit.item.Safe scope visit.env :=
  ((outcome_checked accepted call).visits visit ran).imp fun _ found => ⟨found.1, found.2.holds, found.2.safe⟩

/-- Each `derive` that runs is in its range. A `claim` line, an output's range and an obligation are each a `derive`
that is 0 if it is met and 1 if not, with the range 0 to 0. -/
theorem claims_hold (ran : visit ∈ (c.rule.run call).visits) {d : Definition} (item : visit.item = .define d)
    {low high} (claim : d.claim = some (low, high)) : ∃ q, d.expr.eval visit.env = .num q ∧ low ≤ q ∧ q ≤ high := by
  obtain ⟨_, -, -, safe⟩ := steps_in_range accepted ran
  rw [item] at safe
  exact safe.2.1 _ claim

/-- In an admitted call, each side of a constraint is in range too. So is each count, sum, `min`, `max` and fold of
each pass that begins. -/
theorem walk_in_range (admitted : c.rule.admits call) :
    (∀ k ∈ c.rule.constraints, k.expr.Safe c.rule.inputScope call.inputs)
      ∧ ∀ walk ∈ (c.rule.run call).walks, ∃ scopes, (.pass walk.pass, scopes) ∈ c.rule.scopedStages
        ∧ ∀ r ∈ walk.pass.reductions, r.Safe scopes.outer (walk.pass.inner c.rule scopes) walk.env walk.elements := by
  obtain ⟨_, _, rule, -⟩ := passed accepted
  exact ⟨checkRule_constraints rule (Bool.and_eq_true_iff.mp admitted).1, (outcome_checked accepted call).walks⟩

/-- Each output of an answer is of its type, and once rounded is on its grid and in int64. So is each member of
a list output, and each value of an output for each element. -/
theorem outputs_in_range {answer} (answered : (c.rule.run call).final = .ok answer) :
    c.rule.finalScopes.outer.Holds answer.env ∧ (∀ o ∈ c.rule.outputs, o.Safe c.rule.finalScopes.outer answer.env)
      ∧ (∀ o ∈ c.rule.listOutputs, o.Safe c.rule.finalScopes.outer answer.env)
      ∧ ∀ o ∈ c.rule.eachOutputs, ∀ element ∈ answer.lists o.1, o.2.Safe (c.rule.finalScopes.lists o.1) element :=
  answer_checked accepted answered

/-- In an answer, the shares of a `spread` add up to its total, and each lies between 0 and that total. -/
theorem spread_adds_up {answer} (answered : (c.rule.run call).final = .ok answer) {p : Pass} {s : Spread}
    (pass : .pass p ∈ c.rule.stages) (spread : s ∈ p.spreads) :
    let shares := (answer.lists p.over).map fun element => (element s.name).number
    shares.sum = (answer.env s.total).number ∧ ∀ share ∈ shares, 0 ≤ share ∧ share ≤ (answer.env s.total).number := by
  intro shares
  obtain ⟨sum, nonneg⟩ := spread_checked accepted answered pass spread
  have sum : shares.sum = (answer.env s.total).number := by rw [sum, List.map_map]; rfl
  have nonneg : ∀ share ∈ shares, 0 ≤ share :=
    List.forall_mem_map.mpr fun _ mem => nonneg rfl _ (List.mem_map_of_mem mem)
  exact ⟨sum, fun share mem => ⟨nonneg share mem, sum ▸ le_sum nonneg mem⟩⟩

/-- An `apply` gives each input of the applied rule a whole count of its unit or step. -/
theorem bindings_on_step (ran : visit ∈ (c.rule.run call).visits) {d : Definition} (item : visit.item = .define d)
    (binding : d.binding) {q} (value : d.expr.eval visit.env = .num q) : ∃ n : Int, q = n * d.type.step.getD 1 := by
  obtain ⟨_, -, -, safe⟩ := steps_in_range accepted ran
  rw [item] at safe
  exact safe.2.2 binding q value

/-- A fold has an arm for every verdict that it meets. -/
theorem every_verdict_has_an_arm : (c.rule.run call).final ≠ .error .noArm := (outcome_checked accepted call).arms

/-! ### Tax flags -/

/-- A tax flag survives every operation: each part of an expression has the flag of every amount that it is made of,
and a sum has that of its column. `Expr.amounts` says which kinds of `convert` are left out. -/
theorem tax_flag_survives :
    (∀ e scope, (e, scope) ∈ c.rule.expressions → ∀ part ∈ e.parts, ∀ flag,
      part.Carries scope flag → (part.type scope).tax = some flag)
    ∧ ∀ t outer inner, (.tally t, outer, inner) ∈ c.rule.scopedReductions → t.counted = none →
      t.type.tax = (inner.get t.column).type.tax :=
  have typed := units_agree accepted
  ⟨fun _ _ mem _ part _ carries => (carries.type (Expr.wellTyped_part (typed.expression mem) part)).2,
    fun _ _ _ => typed.sum⟩

/-- No operation combines or compares amounts with different tax flags, however deep in its operands they are. -/
theorem tax_flags_never_meet {e part a b : Expr} {scope one other} (mem : (e, scope) ∈ c.rule.expressions)
    (inside : part ∈ e.parts) (operands : part.meeting = [a, b])
    (left : a.Carries scope one) (right : b.Carries scope other) : one = other :=
  Expr.same_flag (Expr.wellTyped_part ((units_agree accepted).expression mem) inside) operands left right

/-- A name has the tax flag of the amounts that it is given, unless its declared type has none. -/
theorem only_a_declaration_drops_a_tax_flag {e : Expr} {scope declared flag}
    (mem : (e, scope, declared) ∈ c.rule.declarations) (carries : e.Carries scope flag) :
    declared.tax = some flag ∨ declared.tax = none :=
  have ⟨typed, defines⟩ := (units_agree accepted).suits mem
  Ty.flag_of_defines defines (carries.type typed)

/-! ### Contracts -/

section
variable {contract : Contract} {inputs : Env} (listed : contract ∈ c.contracts) (sent : contract.Sends inputs)
include listed sent

/-- Each input that is read from a contract's message is admitted, unless it is listed as unproved. -/
theorem contract_inputs_admitted :
    ∀ d ∈ c.rule.inputs, d.shape = some contract.shape → d.name ∉ contract.unproved → d.admits (inputs d.name) := by
  obtain ⟨_, _, -, -, -, -, contracts⟩ := passed accepted
  exact (checkContracts_sound contracts listed sent).1

/-- Each constraint between two such inputs holds, unless it is listed without a tree. -/
theorem contract_constraints_hold {i : Nat} {k} (found : c.rule.constraints[i]? = some k)
    (proved : (i, none) ∉ contract.constraints)
    (sides : ∀ x ∈ [k.left, k.right],
      x ∉ contract.unproved ∧ ∃ d ∈ c.rule.inputs, d.name = x ∧ d.shape = some contract.shape) :
    k.holds inputs := by
  obtain ⟨_, _, -, -, -, -, contracts⟩ := passed accepted
  exact (checkContracts_sound contracts listed sent).2 i k found proved sides

end

/-! ### `allocate`. These two need no certificate. -/

section
omit accepted

/-- Giving each weight in turn the growth of `allocate` hands out the whole total, and no share is negative. -/
theorem shares_add_up (total : Nat) (weights : List Rat) (nonneg : ∀ w ∈ weights, 0 ≤ w) (positive : 0 < weights.sum) :
    (shares total weights.sum 0 weights).sum = total ∧ ∀ share ∈ shares total weights.sum 0 weights, 0 ≤ share :=
  shares_exact (total := total) (Int.natCast_nonneg _) nonneg fun zero => absurd zero (Rat.ne_of_gt positive)

/-- The integer operations that generated code does on the counts `t`, `p` and `w` give just the value of `allocate`. -/
theorem allocate_in_integers (t p w : Int) (totalStep partStep wholeStep : Rat) (whole : 0 < w) (step : 0 < wholeStep) :
    let ratio := allocateRatio totalStep partStep wholeStep
    t * p * ratio.num / w / ratio.den = allocate (t * totalStep) (p * partStep) (w * wholeStep) :=
  allocate_counts t p totalStep partStep whole step

end

/-! ### Machines. Each theorem is about any run from `initial` to a state `s`, and a claim that is not undecided. -/

variable {ev : MachineEvidence} {held : Env} {answers more : List Env} {s t : Value} (machine : c.machine = some ev)
  (admitted : ∀ d ∈ ev.machine.held, d.admits (held d.name))
  (run : ev.machine.Run c.rule held ev.machine.initial answers s)
include machine admitted run

/-- A run never leaves a final state. -/
theorem final_is_never_left (decided : "final" ∉ ev.undecided) (final : s ∈ ev.machine.final)
    (onward : ev.machine.Run c.rule held s more t) : t = s :=
  (machine_keeps accepted machine admitted run).final decided final more t onward

/-- For `never banned after seen`, a run that has been in a state of `seen` is in none of `banned` from then on. -/
theorem never_holds {i : Nat} {banned seen} (line : ev.machine.never[i]? = some (banned, seen))
    (decided : s!"never:{i}" ∉ ev.undecided)
    (been : s ∈ seen) (onward : ev.machine.Run c.rule held s more t) : t ∉ banned :=
  (machine_keeps accepted machine admitted run).never i banned seen line decided been more t onward

/-- For `once output cell`, at most one call of a run answers an output that the cell accepts. -/
theorem once_holds {i : Nat} {output cell} (line : ev.machine.once[i]? = some (output, cell))
    (decided : s!"once:{i}" ∉ ev.undecided) :
    answers.countP (fun answer => cell.accepts (output.value answer)) ≤ 1 :=
  (machine_keeps accepted machine admitted run).once i output cell line decided

/-- If there are final states, every run that can start can go on to one with the same held values. -/
theorem can_always_finish (decided : "finish" ∉ ev.undecided) (some : ev.machine.final ≠ [])
    (starts : ev.machine.CanStart c.rule held) : ∃ more, ∃ t ∈ ev.machine.final, ev.machine.Run c.rule held s more t :=
  (machine_keeps accepted machine admitted run).finish decided some starts

end Rulec
