import Rulec.Check.Finish
import Rulec.Lemmas.Rule

/-! Changing inputs that reach no tested column, count, sum or spread leaves the other values of a call as they were. -/

namespace Rulec

variable {rule : Rule} {varying : List String} {env env' : Env}

theorem Expr.eval_congr {e : Expr} (same : ∀ x ∈ e.reads, env x = env' x) : e.eval env = e.eval env' := by
  have same : ∀ x, .name x ∈ e.parts → env x = env' x := fun x mem => same x (List.mem_filterMap.mpr ⟨_, mem, rfl⟩)
  rename_i old; clear old
  induction e with
  | literal => rfl
  | name x | remap x => simp only [eval, same x (by simp [parts])]
  | allocate t c s => simp only [eval, same t (by simp [parts]), same c (by simp [parts]), same s (by simp [parts])]
  | divide a _ _ ih | round _ a _ _ _ ih | convert a _ _ ih | remainder a _ ih | root a ih | rank a _ ih =>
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

/-- A name keeps its value if nothing that flows into it varies. Otherwise it varies too, and is not tested. -/
theorem Rule.confined {stage x reads} {v v' : Value} (confines : rule.confines varying = true)
    (listed : stage ∈ rule.stages) (flows : (x, reads) ∈ stage.flows) (same : (∀ y ∈ reads, y ∉ varying) → v = v') :
    v = v'
    ∨ (x ∈ varying ∧ ∀ cell, (x, cell) ∈ rule.allItems.flatMap Item.cells → cell.accepts v = cell.accepts v') := by
  have := List.all_eq_true.mp (Bool.and_eq_true_iff.mp (Bool.and_eq_true_iff.mp confines).1).2 _
    (List.mem_flatMap.mpr ⟨stage, listed, flows⟩)
  dsimp only at this
  split at this
  · exact .inr ⟨‹_›, fun cell tested => absurd (List.mem_map_of_mem (f := Prod.fst) tested) (of_decide_eq_true this)⟩
  · exact .inl (same fun y read => of_decide_eq_true (List.all_eq_true.mp this y read))

theorem Rule.Alike.item {item} (h : rule.Alike varying env env') (confines : rule.confines varying = true)
    (mem : item ∈ rule.allItems) :
    rule.Alike varying (Rulec.extend env (item.values env (item.matching env)))
        (Rulec.extend env' (item.values env' (item.matching env'))) := by
  have flow {x reads} {v v' : Value} (flows : (x, reads) ∈ item.flows)
      (same : (∀ y ∈ reads, env y = env' y) → v = v') :=
    have ⟨stage, listed, mem⟩ := List.mem_flatMap.mp mem
    Rule.confined confines listed (List.mem_append_left _ (List.mem_flatMap.mpr ⟨item, mem, flows⟩))
      fun apart => same fun y read => h.same y (apart y read)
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

theorem Rule.Alike.refuses {item} (h : rule.Alike varying env env') (confines : rule.confines varying = true)
    (mem : item ∈ rule.allItems) :
    Visit.refuses ⟨item, env', item.matching env'⟩ = Visit.refuses ⟨item, env, item.matching env⟩ := by
  rw [Visit.refuses_eq, Visit.refuses_eq]
  cases condition : item.isCondition
  · rfl
  have tested : (item.title, .oneOf [.bool true]) ∈ item.cells := by
    cases item <;> simp_all [Item.isCondition, Item.cells, Item.title]
  simpa [Cell.accepts] using ((h.item confines mem).cells _ (List.mem_flatMap.mpr ⟨item, mem, tested⟩)).symm

theorem Rule.Alike.steps {share steps} (h : rule.Alike varying env env') (confines : rule.confines varying = true)
    (known : steps.filterMap Step.item? ⊆ rule.allItems) :
    rule.Alike varying (runSteps Item.matching share steps env).1 (runSteps Item.matching share steps env').1
      ∧ (runSteps Item.matching share steps env').2.any Visit.refuses
        = (runSteps Item.matching share steps env).2.any Visit.refuses := by
  induction steps generalizing env env' with
  | nil => exact ⟨h, rfl⟩
  | cons step rest ih =>
    cases step with
    | spread s =>
      exact ih (h.extend [s] (·.name) (fun s => .num (share s)) (fun s => .num (share s)) fun _ _ => .inl rfl) known
    | item item =>
      obtain ⟨mem, known⟩ := List.cons_subset.mp known
      have later := ih (h.item confines mem) known
      simp only [runSteps, h.refuses confines mem]
      split
      · exact ⟨h, by simp only [List.any_cons, h.refuses confines mem]⟩
      · exact ⟨later.1, by simp only [List.any_cons, h.refuses confines mem]; exact congrArg _ later.2⟩

theorem Rule.Alike.overlay {own own'} (h : rule.Alike varying env env') (element : rule.Alike varying own own')
    (names : List String) : rule.Alike varying (overlay names own env) (overlay names own' env') := by
  refine ⟨fun x out => ?_, fun entry tested => ?_⟩ <;> unfold Rulec.overlay <;> split
  · exact element.same x out
  · exact h.same x out
  · exact element.cells entry tested
  · exact h.cells entry tested

/-- The two lists are alike, element by element. -/
def Rule.AllAlike (rule : Rule) (varying : List String) (elements elements' : List Env) : Prop :=
  ∃ pairs : List (Env × Env), elements = pairs.map (·.1) ∧ elements' = pairs.map (·.2)
    ∧ ∀ pair ∈ pairs, rule.Alike varying pair.1 pair.2

variable {elements elements' : List Env}

theorem Rule.AllAlike.map {α} (h : rule.AllAlike varying elements elements') {f : Env → α}
    (same : ∀ a b, rule.Alike varying a b → f a = f b) : elements.map f = elements'.map f := by
  obtain ⟨pairs, rfl, rfl, alike⟩ := h
  rw [List.map_map, List.map_map]
  exact List.map_congr_left fun pair mem => same _ _ (alike pair mem)

theorem Rule.AllAlike.tally {t : Tally} (h : rule.AllAlike varying elements elements') (apart : t.column ∉ varying) :
    t.value elements = t.value elements' := by
  have value (elements : List Env) : t.value elements = t.value ((elements.map (· t.column)).map fun v _ => v) := by
    simp only [Tally.value, List.countP_map, List.map_map, Function.comp_def]
  rw [value elements, value elements', h.map fun _ _ alike => alike.same _ apart]

theorem Rule.AllAlike.extreme {x : Extreme} (h : rule.AllAlike varying elements elements')
    (outer : rule.Alike varying env env') (apart : ∀ y ∈ x.reads, y ∉ varying) :
    x.value env elements = x.value env' elements' := by
  simp only [Extreme.reads, List.forall_mem_cons, List.forall_mem_append] at apart
  let read (element : Env) := (x.filter.all (element · = .bool true), (element x.column).number)
  have candidates (elements : List Env) : x.candidates elements = ((elements.map read).filter (·.1)).map (·.2) := by
    simp only [Extreme.candidates, List.filter_map, List.map_map, Function.comp_def, read]
  rw [Extreme.value, Extreme.value, candidates, candidates, Expr.eval_congr fun y mem => outer.same y (apart.2.2 y mem),
    h.map (f := read) fun a b alike => ?_]
  cases filter : x.filter with
  | none => simp [read, filter, alike.same _ apart.1]
  | some y => simp [read, filter, alike.same _ apart.1, alike.same y (apart.2.1 y (by simp [filter]))]

structure Rule.ValuesAlike (rule : Rule) (varying : List String) (values values' : Values) : Prop where
  env : rule.Alike varying values.env values'.env
  lists : ∀ list, rule.AllAlike varying (values.lists list) (values'.lists list)

variable {values values' next : Values}

theorem Rule.ValuesAlike.runs {p : Pass} (h : rule.ValuesAlike varying values values')
    (confines : rule.confines varying = true) (mem : .pass p ∈ rule.stages)
    (apart : ∀ s ∈ p.spreads, (s.total ∉ varying ∧ s.weight ∉ varying) ∧ s.whole ∉ varying)
    (passes : ∀ run ∈ p.runs rule values, run.2.any Visit.refuses = false) :
    rule.AllAlike varying ((p.runs rule values).map (·.1)) ((p.runs rule values').map (·.1))
      ∧ ∀ run ∈ p.runs rule values', run.2.any Visit.refuses = false := by
  have entered : rule.AllAlike varying (rule.elements values p.over) (rule.elements values' p.over) := by
    obtain ⟨pairs, left, right, alike⟩ := h.lists p.over
    exact ⟨pairs.map fun pair =>
      (Rulec.overlay rule.perElement pair.1 values.env, Rulec.overlay rule.perElement pair.2 values'.env),
      by simp [Rule.elements, left], by simp [Rule.elements, right],
      List.forall_mem_map.mpr fun pair mem => h.env.overlay (alike pair mem) _⟩
  have shares : p.shares values'.env (rule.elements values' p.over)
      = p.shares values.env (rule.elements values p.over) :=
    List.map_congr_left fun s mem => by
      obtain ⟨⟨total, weight⟩, whole⟩ := apart s mem
      rw [Spread.shares, Spread.shares, h.env.same _ total, h.env.same _ whole,
        entered.map fun _ _ alike => congrArg Value.number (alike.same _ weight)]
  simp only [Pass.runs, Pass.runEach, shares] at passes ⊢
  generalize p.shares values.env (rule.elements values p.over) = table at passes
  obtain ⟨pairs, left, right, alike⟩ := entered
  simp only [left, right, List.zipIdx_map, List.map_map, List.forall_mem_map] at passes ⊢
  have steps (entry : (Env × Env) × Nat) (listed : entry ∈ pairs.zipIdx) :=
    (alike entry.1 (List.fst_mem_of_mem_zipIdx listed)).steps (share := shareAt table entry.2)
      (steps := p.steps) confines
      fun _ item => List.mem_flatMap.mpr ⟨_, mem, item⟩
  let run (element : Env) (position : Nat) := (runSteps Item.matching (shareAt table position) p.steps element).1
  exact ⟨⟨pairs.zipIdx.map fun entry => (run entry.1.1 entry.2, run entry.1.2 entry.2), by rw [List.map_map]; rfl,
    by rw [List.map_map]; rfl, List.forall_mem_map.mpr fun entry listed => (steps entry listed).1⟩,
    fun entry listed => (steps entry listed).2.trans (passes entry listed)⟩

theorem Rule.ValuesAlike.stage {stage : Stage} (h : rule.ValuesAlike varying values values')
    (confines : rule.confines varying = true) (mem : stage ∈ rule.stages)
    (ran : (stage.run rule Item.matching values).final = .ok next) :
    ∃ next', (stage.run rule Item.matching values').final = .ok next' ∧ rule.ValuesAlike varying next next' := by
  cases stage with
  | once item =>
    have listed : item ∈ rule.allItems := List.mem_flatMap.mpr ⟨_, mem, .head _⟩
    obtain ⟨passes, rfl⟩ := Stage.once_ok.mp ran
    exact ⟨_, Stage.once_ok.mpr ⟨(h.env.refuses confines listed).trans passes, rfl⟩,
      h.env.item confines listed, h.lists⟩
  | pass p =>
    obtain ⟨shared, passes, reduced, rfl⟩ := Pass.run_ok.mp ran
    have ignores := List.all_eq_true.mp (Bool.and_eq_true_iff.mp confines).2 p (List.mem_filterMap.mpr ⟨_, mem, rfl⟩)
    simp only [Pass.ignores, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at ignores
    obtain ⟨alike, passes⟩ := h.runs confines mem ignores.1 passes
    have tally t (listed : .tally t ∈ p.reductions) :
        (Reduction.tally t).result values.env ((p.runs rule values).map (·.1))
          = (Reduction.tally t).result values'.env ((p.runs rule values').map (·.1)) := by
      rw [Reduction.result, Reduction.result, Tally.admits, Tally.admits,
        alike.tally (t := t) (of_decide_eq_true (ignores.2 (.tally t) listed))]
    refine ⟨_, Pass.run_ok.mpr ⟨fun s listed => ?_, passes, fun r listed => ?_, rfl⟩,
      h.env.extend p.reductions (·.name) _ _ fun r listed => ?_, fun list => ?_⟩
    · rw [← shared s listed, Spread.refuses, Spread.refuses, h.env.same _ (ignores.1 s listed).1.1,
        h.env.same _ (ignores.1 s listed).2]
    · cases r with
      | tally t => rw [← reduced _ listed, Reduction.refusal, Reduction.refusal, tally t listed]
      | extreme => rfl
      | fold => cases ignores.2 _ listed
    · cases r with
      | tally t => exact .inl (by rw [Reduction.value, Reduction.value, tally t listed])
      | extreme x =>
        exact Rule.confined (reads := x.reads) confines mem
          (List.mem_append_right _ (List.mem_filterMap.mpr ⟨_, listed, rfl⟩))
          (alike.extreme h.env)
      | fold => cases ignores.2 _ listed
    · simp only [Pass.leaves, extend_one]; split
      · exact alike
      · exact h.lists list

theorem Rule.ValuesAlike.stages {stages} (h : rule.ValuesAlike varying values values')
    (confines : rule.confines varying = true) (known : stages ⊆ rule.stages)
    (ran : (rule.runStages Item.matching stages values).final = .ok next) :
    ∃ next', (rule.runStages Item.matching stages values').final = .ok next' ∧ rule.ValuesAlike varying next next' := by
  induction stages generalizing values values' with
  | nil => cases ran; exact ⟨_, rfl, h⟩
  | cons stage rest ih =>
    rw [List.cons_subset] at known
    obtain ⟨middle, first, ran⟩ := Rule.runStages_ok.mp ran
    obtain ⟨middle', first, alike⟩ := h.stage confines known.1 first
    exact (ih alike known.2 ran).imp fun _ later => ⟨Rule.runStages_ok.mpr ⟨middle', first, later.1⟩, later.2⟩

theorem Rule.Alike.run {call : Call} {inputs answer} (h : rule.Alike varying call.inputs inputs)
    (confines : rule.confines varying = true)
    (typed : ∀ d ∈ rule.inputs, d.admits (inputs d.name) = true) (result : (rule.run call).result = .ok answer) :
    ∃ other, (rule.run { call with inputs }).result = .ok other ∧ rule.Alike varying answer other := by
  have inBounds := Rule.inBounds_of_answer result
  have also : rule.inBounds { call with inputs } = true := by
    simp only [Rule.inBounds, Bool.and_eq_true, List.all_eq_true] at inBounds ⊢
    refine ⟨⟨typed, inBounds.1.2⟩, fun k mem => ?_⟩
    have sides := List.all_eq_true.mp (Bool.and_eq_true_iff.mp (Bool.and_eq_true_iff.mp confines).1).1 k mem
    simp only [Bool.and_eq_true, decide_eq_true_eq] at sides
    rw [Constraint.holds, ← h.same _ sides.1, ← h.same _ sides.2]; exact inBounds.2 k mem
  obtain ⟨values, ran, rfl⟩ := Outcome.result_ok.mp result
  have start : rule.ValuesAlike varying ⟨call.inputs, call.lists⟩ ⟨inputs, call.lists⟩ :=
    ⟨h, fun list => ⟨(call.lists list).map fun element => (element, element), by simp [Function.comp_def],
      by simp [Function.comp_def], List.forall_mem_map.mpr fun _ _ => ⟨fun _ _ => rfl, fun _ _ => rfl⟩⟩⟩
  obtain ⟨other, ran, alike⟩ := start.stages confines (fun _ => id) (Rule.run_eq inBounds ▸ ran)
  exact ⟨_, Outcome.result_ok.mpr ⟨other, Rule.run_eq also ▸ ran, rfl⟩, alike.env⟩

end Rulec
