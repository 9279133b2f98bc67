import Rulec.Check.Finish
import Rulec.Lemmas.Rule

/-! Changing inputs that reach no tested column, count or sum leaves the other values of a call as they were. -/

namespace Rulec

variable {rule : Rule} {varying : List String} {env env' : Env}

theorem Expr.eval_congr {e : Expr} (same : ∀ x ∈ e.reads, env x = env' x) : e.eval env = e.eval env' := by
  have same : ∀ x, .name x ∈ e.parts → env x = env' x := fun x mem => same x (List.mem_filterMap.mpr ⟨_, mem, rfl⟩)
  rename_i old; clear old
  induction e with
  | literal => rfl
  | name x | remap x => simp only [eval, same x (by simp [parts])]
  | allocate t c s => simp only [eval, same t (by simp [parts]), same c (by simp [parts]), same s (by simp [parts])]
  | divide a _ _ ih | round _ a _ _ _ ih | convert a _ _ ih | remainder a _ ih | root a ih =>
    simp only [eval, ih fun x mem => same x (by simp [parts, mem])]
  | orElse x _ ih => simp only [eval, same x (by simp [parts]), ih fun x mem => same x (by simp [parts, mem])]
  | branch test a b iht iha ihb =>
    rw [eval, eval, iht, iha, ihb] <;> exact fun x mem => same x (by simp [parts, mem])
  | quotient _ a b _ _ _ iha ihb => rw [eval, eval, iha, ihb] <;> exact fun x mem => same x (by simp [parts, mem])
  | arith op a b iha ihb | compare op a b iha ihb =>
    have := iha fun x mem => same x (by simp [parts, mem])
    have := ihb fun x mem => same x (by simp [parts, mem])
    cases op <;> simp only [eval, *]

/-- The values differ only in `varying` names, and no cell tells them apart. -/
structure Rule.Alike (rule : Rule) (varying : List String) (env env' : Env) : Prop where
  same : ∀ x ∉ varying, env x = env' x
  cells : ∀ entry ∈ rule.allItems.flatMap Item.cells, entry.2.accepts (env entry.1) = entry.2.accepts (env' entry.1)

theorem Rule.Alike.extend {ι} (h : rule.Alike varying env env') (items : List ι)
    (name : ι → String) (value value' : ι → Value)
    (new : ∀ i ∈ items, value i = value' i
      ∨ (name i ∈ varying ∧ ∀ cell, (name i, cell) ∈ rule.allItems.flatMap Item.cells →
        cell.accepts (value i) = cell.accepts (value' i))) :
    rule.Alike varying (extend env (items.map fun i => (name i, value i)))
        (extend env' (items.map fun i => (name i, value' i))) := by
  refine ⟨fun x out => ?_, fun (x, cell) tested => ?_⟩
  all_goals rcases extend_cases items name x with ⟨i, mem, rfl, found⟩ | ⟨_, found⟩ <;> simp only [found]
  · exact (new i mem).resolve_right fun h => out h.1
  · exact h.same x out
  · exact (new i mem).elim (congrArg _) (·.2 cell tested)
  · exact h.cells _ tested

theorem Rule.Alike.item {item} (h : rule.Alike varying env env') (confines : rule.confines varying = true)
    (mem : item ∈ rule.allItems) :
    rule.Alike varying (Rulec.extend env (item.values env (item.matching env)))
        (Rulec.extend env' (item.values env' (item.matching env'))) := by
  have flow {x reads} {v v' : Value} (flows : (x, reads) ∈ item.flows) (same : (∀ y ∈ reads, env y = env' y) → v = v') :
      v = v' ∨ (x ∈ varying ∧ ∀ cell, (x, cell) ∈ rule.allItems.flatMap Item.cells →
          cell.accepts v = cell.accepts v') := by
    have := List.all_eq_true.mp (Bool.and_eq_true_iff.mp (Bool.and_eq_true_iff.mp confines).1).2 _
      (List.mem_flatMap.mpr ⟨item, mem, flows⟩)
    dsimp only at this
    split at this
    · exact .inr ⟨‹_›, fun cell tested => absurd (List.mem_map_of_mem (f := Prod.fst) tested) (of_decide_eq_true this)⟩
    · exact .inl (same fun y read => h.same y (of_decide_eq_true (List.all_eq_true.mp this y read)))
  cases item with
  | define d =>
    exact h.extend [()] (fun _ => d.name) (fun _ => d.expr.eval env) (fun _ => d.expr.eval env') fun _ _ =>
      flow (.head _) Expr.eval_congr
  | set s =>
    have matching : (Item.set s).matching env' = (Item.set s).matching env := List.filter_congr fun row listed => by
      rw [Row.matches, Row.matches, Bool.eq_iff_iff, List.all_eq_true, List.all_eq_true]
      refine forall_congr' fun entry => imp_congr_right fun cell => ?_
      exact Bool.eq_iff_iff.mp
        (h.cells entry (List.mem_flatMap.mpr ⟨_, mem, List.mem_flatMap.mpr ⟨row, listed, cell⟩⟩)).symm
    rw [matching]
    cases rows : (Item.set s).matching env with
    | nil => exact h
    | cons row _ =>
      have listed : row ∈ s.rows := (List.mem_filter.mp (show row ∈ (Item.set s).matching env by simp [rows])).1
      refine h.extend s.outputs (·.1) (fun o => (row.output o.1).eval env) (fun o => (row.output o.1).eval env')
        fun o output => flow (List.mem_map.mpr ⟨o, output, rfl⟩) fun same => ?_
      cases cell : row.output o.1 with
      | value => rfl
      | name y => exact same y (List.mem_filterMap.mpr ⟨row, listed, by simp [cell]⟩)

theorem Rule.Alike.phase (h : rule.Alike varying env env') (confines : rule.confines varying = true) (phase : Phase) :
    rule.Alike varying (runItems (rule.items phase) env).1 (runItems (rule.items phase) env').1
      ∧ (runItems (rule.items phase) env).2.any Visit.refuses
        = (runItems (rule.items phase) env').2.any Visit.refuses := by
  have known : rule.items phase ⊆ rule.allItems := fun _ mem => by cases phase <;> simp [allItems, mem]
  generalize rule.items phase = items at known
  induction items generalizing env env' with
  | nil => exact ⟨h, rfl⟩
  | cons item rest ih =>
    rw [List.cons_subset] at known
    have next := h.item confines known.1
    have refuses : Visit.refuses ⟨item, env, item.matching env⟩ = Visit.refuses ⟨item, env', item.matching env'⟩ := by
      rw [Visit.refuses_eq, Visit.refuses_eq]
      cases constraint : item.isConstraint
      · rfl
      have tested : (item.title, .oneOf [.bool true]) ∈ item.cells := by
        cases item <;> simp_all [Item.isConstraint, Item.cells, Item.title]
      simpa [Cell.accepts] using next.cells _ (List.mem_flatMap.mpr ⟨item, known.1, tested⟩)
    exact (ih next known.2).imp_right fun later => by simp only [runItems, List.any_cons, refuses, later]

theorem Rule.Alike.run {call : Call} {inputs answer} (h : rule.Alike varying call.inputs inputs)
    (confines : rule.confines varying = true)
    (typed : ∀ d ∈ rule.inputs, d.admits (inputs d.name) = true) (result : (rule.run call).result = .ok answer) :
    ∃ other, (rule.run { call with inputs }).result = .ok other ∧ rule.Alike varying answer other := by
  have admitted := Rule.admits_of_answer result
  obtain ⟨constraints, walk⟩ := Bool.and_eq_true_iff.mp confines
  have also : rule.admits { call with inputs } = true := by
    obtain ⟨admitted, passes⟩ := admits_iff.mp admitted
    refine admits_iff.mpr ⟨?_, (h.phase confines .before).2 ▸ passes⟩
    simp only [inBounds, Bool.and_eq_true, List.all_eq_true] at admitted ⊢
    refine ⟨⟨typed, admitted.1.2⟩, fun k mem => ?_⟩
    have sides := List.all_eq_true.mp (Bool.and_eq_true_iff.mp constraints).1 k mem
    simp only [Bool.and_eq_true, decide_eq_true_eq] at sides
    rw [Constraint.holds, ← h.same _ sides.1, ← h.same _ sides.2]; exact admitted.2 k mem
  have outer : rule.Alike varying (rule.outerEnv call) (rule.outerEnv { call with inputs }) :=
    (h.phase confines .before).1
  rw [Rule.run_result admitted] at result
  rw [Rule.run_result also]
  split at walk <;> try contradiction
  rename_i tallies is
  have value t (mem : t ∈ tallies) :
      t.value (rule.elementEnvs { call with inputs }) = t.value (rule.elementEnvs call) := by
    have column (e : Env) :=
      ((outer.extend rule.fields (·.name) (e ·.name) (e ·.name) fun _ _ => .inl rfl).phase confines .each).1.same
      t.column (of_decide_eq_true (List.all_eq_true.mp walk t mem))
    simp only [Tally.value, elementEnvs, enter, List.countP_map, List.map_map, Function.comp_def, column]
  rw [is, Walk.values] at result ⊢
  split at result <;> cases result
  rename_i within
  rw [if_pos (List.all_eq_true.mpr fun t mem => by
    have := List.all_eq_true.mp within t mem
    rw [Tally.admits] at this ⊢
    rw [value t mem]; simpa only [elementEnvs, List.length_map] using this)]
  exact ⟨_, rfl, ((outer.extend tallies (·.name) _ _ fun t mem => .inl (by rw [value t mem])).phase confines .after).1⟩

end Rulec
