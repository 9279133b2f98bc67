import Rulec.Lemmas.Items

/-! Follows an admitted call through a checked rule, from its inputs to its outputs. -/

namespace Rulec

variable {rule : Rule} {call : Call}

theorem extend_self (env : Env) (decls : List Decl) : extend env (decls.map fun d => (d.name, env d.name)) = env := by
  funext x; rcases extend_cases decls (·.name) x with ⟨_, _, rfl, found⟩ | ⟨_, found⟩ <;> rw [found]

theorem Rule.admits_iff : rule.admits call = true ↔
    rule.inBounds call = true ∧ (runItems (rule.items .before) call.inputs).2.any Visit.refuses = false := by
  rw [admits, Bool.and_eq_true, Bool.not_eq_true']

theorem Rule.run_refused (h : ¬rule.admits call = true) : rule.run call =
    ⟨if rule.inBounds call then upToRefusal (runItems (rule.items .before) call.inputs).2 else [], .error .input⟩ := by
  rw [run, runWith]
  split
  · exact if_pos (Bool.of_not_eq_false fun passes => h (admits_iff.mpr ⟨‹_›, passes⟩))
  · rfl

theorem Rule.admits_of_answer {env} (h : (rule.run call).result = .ok env) : rule.admits call = true :=
  Classical.byContradiction fun refused => by rw [Rule.run_refused refused] at h; cases h

theorem Rule.run_result (h : rule.admits call = true) :
    (rule.run call).result = (rule.walk.values (rule.outerEnv call) (rule.elementEnvs call)).map fun walked =>
      (runItems (rule.items .after) (extend (rule.outerEnv call) walked)).1 := by
  simp only [run, runWith, admits_iff.mp h, if_true, Bool.false_eq_true, if_false, List.map_map, outerEnv, elementEnvs,
    Function.comp_def]
  split <;> rename_i is <;> rw [is] <;> rfl

theorem Rule.run_visits {visit} (h : rule.admits call = true) (mem : visit ∈ (rule.run call).visits) :
    visit ∈ (runItems (rule.items .before) call.inputs).2
    ∨ (∃ element ∈ call.elements, visit ∈ (runItems (rule.items .each) (rule.enter (rule.outerEnv call) element)).2)
    ∨ ∃ walked, rule.walk.values (rule.outerEnv call) (rule.elementEnvs call) = .ok walked
      ∧ visit ∈ (runItems (rule.items .after) (extend (rule.outerEnv call) walked)).2 := by
  simp only [run, runWith, admits_iff.mp h, if_true, Bool.false_eq_true, if_false, List.map_map,
    Function.comp_def] at mem
  have each {n} {f : Env → Env × List Visit} (mem : visit ∈ ((call.elements.map f).take n).flatMap (·.2)) :
      ∃ element ∈ call.elements, visit ∈ (f element).2 := by
    obtain ⟨_, taken, mem⟩ := List.mem_flatMap.mp mem
    obtain ⟨element, listed, rfl⟩ := List.mem_map.mp (List.mem_of_mem_take taken)
    exact ⟨element, listed, mem⟩
  split at mem <;> rename_i is <;> simp only [List.mem_append, or_assoc] at mem
  · exact mem.imp_right fun mem => .inl (each mem)
  · exact mem.imp_right fun mem => mem.imp each fun mem => ⟨_, is, mem⟩

variable [Strings] {c : Certificate} {final : Slots} {model : Model}

/-- Each input's variable has the code of its value. -/
def InputsCoded (inputs : List Decl) (env : Env) (σ : Assignment) : Prop :=
  ∀ d ∈ inputs, σ d.name = d.slot.code (env d.name)

omit [Strings] in
theorem Certificate.inputSlots_scope (c : Certificate) : c.inputSlots.scope = c.rule.inputScope :=
  Slots.scope_declare ..

theorem Certificate.checkInputs_static {m} (ok : c.checkInputs = .ok m) :
    (∀ d ∈ c.inputs ++ c.fields, 0 < d.step ∧ d.admits d.sample = true)
      ∧ ∀ k ∈ c.constraints, k.expr.wellTyped c.inputSlots.scope = true ∧ k.op ≠ .eq
          ∧ k.expr.fits c.inputSlots.scope = true := by
  rw [checkInputs] at ok; unpack ok
  simp only [Decl.check, Constraint.check] at ok; unpack ok
  exact ⟨fun d mem => ⟨(ok.1 d mem).1.1, (ok.1 d mem).1.2.1⟩, fun k mem =>
    have ⟨_, typed, fits⟩ := ok.2.1 k mem; ⟨typed.1, typed.2, fits⟩⟩

theorem Certificate.checkInputs_sound {m} (ok : c.checkInputs = .ok m) (admitted : c.rule.inBounds call = true) :
    State c.inputSlots m call.inputs (InputsCoded c.inputs call.inputs) := by
  have constraints := (checkInputs_static ok).2
  rw [checkInputs] at ok; unpack ok
  obtain ⟨-, -, declared, ok, rfl⟩ := ok
  simp only [Rule.inBounds, Bool.and_eq_true, List.all_eq_true] at admitted
  have empty : State (fun _ => none) {} call.inputs fun _ => True :=
    ⟨by rintro _ _ ⟨⟩, Model.Sat.empty.mono fun _ _ => ⟨trivial, by rintro _ _ ⟨⟩⟩⟩
  have state := empty.declare c.inputs (·.name) (·.slot) (call.inputs ·.name) ok fun d mem pos =>
    ⟨Decl.holds (admitted.1.1 d mem) pos, rfl⟩
  rw [extend_self] at state
  have hold : c.inputSlots.Hold call.inputs := state.hold
  refine ⟨hold, (state.sat.assume fun σ known => List.forall_mem_flatMap.mpr fun k mem => ?_).mono fun σ known =>
    ⟨known.1.2, known.2⟩⟩
  obtain ⟨typed, order, -⟩ := constraints k mem
  simp only [Constraint.expr, Expr.wellTyped, Expr.parts, List.cons_append, List.nil_append,
    List.all_cons, Expr.operandsAgree, Expr.type,
    Bool.and_eq_true, Bool.not_eq_true', order, decide_false, Bool.false_or] at typed
  obtain ⟨⟨⟨present, agrees⟩, ordered⟩, left, right, -⟩ := typed
  apply Cmp.facts_hold
  rw [Slots.eval_number hold known.2 left ordered present.1,
    Slots.eval_number hold known.2 right (Ty.kind_of_agrees agrees ▸ ordered) present.2]
  exact admitted.2 k mem

theorem Certificate.checkRule_static (ok : c.checkRule = .ok (final, model)) :
    c.rule.WellTyped ∧ final.scope = c.rule.finalScope := by
  rw [checkRule] at ok; unpack ok
  obtain ⟨_, inputs, ⟨outer, _⟩, before, _, -, ⟨inner, _⟩, each, walk, -, _, -,
    ⟨last, _⟩, after, _, outputs, lists, -, rfl, -⟩ := ok
  have before := checkItems_static before
  have each := checkItems_static each
  have after := checkItems_static after
  have walk := Walk.wellTyped_of_check walk
  have outputs := checkOutputs_each outputs
  have lists o mem := ListOutput.typed (lists o mem)
  have constraints := (checkInputs_static inputs).2
  dsimp only at *
  rw [inputSlots_scope] at before constraints
  rw [Slots.scope_declare, before.1] at each
  rw [Slots.scope_add, Walk.slots_static, before.1, each.1] at after
  rw [before.1, each.1] at walk
  rw [after.1] at outputs lists
  exact ⟨⟨fun k mem => (constraints k mem).1, List.forall_mem_append.mpr
    ⟨List.forall_mem_append.mpr ⟨before.2, each.2⟩, after.2⟩,
    walk, fun o mem => (outputs o mem).1, lists⟩, after.1⟩

/-- An answer's values suit their slots, and their codes satisfy the model. -/
structure Answer (rule : Rule) (slots : Slots) (model : Model) (call : Call) (env : Env) : Prop where
  hold : slots.Hold env
  outputs : ∀ o ∈ rule.outputs, o.wellTyped slots.scope = true ∧ o.Safe slots.scope env
  lists : ∀ o ∈ rule.lists, o.Safe slots.scope env
  coded : ∃ σ, model.Holds σ ∧ InputsCoded rule.inputs call.inputs σ ∧ slots.Coded env σ
    ∧ ∀ o ∈ rule.outputs, o.Coded slots env σ

/-- What the checks establish about one admitted call. -/
structure Certificate.Covers (c : Certificate) (final : Slots) (model : Model) (call : Call) : Prop where
  constraints : ∀ k ∈ c.constraints, k.expr.Safe c.rule.inputScope call.inputs
  visits : ∀ visit ∈ (c.rule.run call).visits, visit.Checked c.allItems c.rule.scopedItems
  walk : c.walk.Safe c.rule.outerScope c.rule.innerScope (c.rule.outerEnv call) (c.rule.elementEnvs call)
  arms : (c.rule.run call).result ≠ .error .noArm
  answer : ∀ env, (c.rule.run call).result = .ok env → Answer c.rule final model call env

theorem Certificate.checkRule_sound (ok : c.checkRule = .ok (final, model)) (whole : c.lacksFoldEvidence = false)
    (admitted : c.rule.admits call = true) : c.Covers final model call := by
  rw [checkRule] at ok; unpack ok
  obtain ⟨_, inputs, ⟨outer, _⟩, before, _, fields, ⟨inner, innerModel⟩, each, walk, allocations, _,
    walked, ⟨last, lastModel⟩, after, _, outputs, lists, free, rfl, rfl⟩ := ok
  dsimp only at *
  have outerScope : outer.scope = c.rule.outerScope := by rw [(checkItems_static before).1, inputSlots_scope]; rfl
  have innerScope : inner.scope = c.rule.innerScope := by
    rw [(checkItems_static each).1, Slots.scope_declare, outerScope]; rfl
  obtain ⟨inBounds, passes⟩ := Rule.admits_iff.mp admitted
  obtain ⟨freeEach, freeAfter⟩ := List.forall_mem_append.mp fun entry mem => Bool.not_eq_true' _ ▸ free entry mem
  have start := checkInputs_sound inputs inBounds
  obtain ⟨state, early⟩ := checkItems_sound (all := c.allItems) (scopes := c.rule.scopedItems) start before passes
    (fun _ mem => by simp [allItems, mem])
      (by rw [inputSlots_scope]; exact fun _ mem => List.mem_append_left _ (List.mem_append_left _ mem))
  change State outer _ (c.rule.outerEnv call) _ at state
  -- The items of one element. They leave what is known of the outer names as it is.
  have framed : State outer _ (c.rule.outerEnv call) fun σ =>
    InputsCoded c.inputs call.inputs σ ∧ outer.Coded (c.rule.outerEnv call) σ :=
    ⟨state.hold, state.sat.mono fun _ known => ⟨known, known.2⟩⟩
  have element (value : Decl → Value) (admits : ∀ d ∈ c.fields, d.admits (value d) = true) :=
    checkItems_sound (all := c.allItems) (scopes := c.rule.scopedItems)
      (framed.declare c.fields (·.name) (·.slot) value fields fun d mem pos =>
        ⟨Decl.holds (admits d mem) pos, rfl⟩) each (runItems_passes freeEach)
      (fun _ mem => by simp [allItems, mem])
      (by rw [← declSlots, Slots.scope_declare,
        outerScope]; exact fun _ mem => List.mem_append_left _ (List.mem_append_right _ mem))
  have passed (e : Env) (mem : e ∈ call.elements) := element (e ·.name) (by
    simp only [Rule.inBounds, Bool.and_eq_true, List.all_eq_true] at inBounds; exact inBounds.1.2 e mem)
  have elements : ∀ element ∈ c.rule.elementEnvs call, inner.Hold element :=
    List.forall_mem_map.mpr fun e mem => (passed e mem).1.hold
  -- The list may be empty, so a made-up element gives the variables of the elements their values.
  have sampled : State outer innerModel (c.rule.outerEnv call) (InputsCoded c.inputs call.inputs) :=
    ⟨state.hold, (element (·.sample) fun d mem => ((checkInputs_static inputs).1 d (by simp [mem])).2).1.sat.mono
      fun _ known => known.1.1⟩
  have shares f (is : c.walk = .fold f) : f.Allocates (c.rule.outerEnv call) (c.rule.elementEnvs call) := by
    rw [whole, is] at allocations
    exact Fold.allocates allocations sampled (List.forall_mem_map.mpr fun e mem => ⟨_, (passed e mem).1⟩)
  have late values (is : c.walk.values (c.rule.outerEnv call) (c.rule.elementEnvs call) = .ok values) :
      State last lastModel (runItems (c.rule.items .after) (extend (c.rule.outerEnv call) values)).1
        (InputsCoded c.inputs call.inputs)
      ∧ ∀ visit ∈ (runItems (c.rule.items .after) (extend (c.rule.outerEnv call) values)).2,
          visit.Checked c.allItems c.rule.scopedItems := by
    obtain ⟨names, slots, rfl, suits⟩ := Walk.values_sound walk shares state.hold elements is
    have next := sampled.declare names (·.name) (·.slot) (·.value) (slots ▸ walked) fun n mem pos =>
      ⟨⟨(suits n mem).stores.1, pos, (suits n mem).multiple pos⟩, (suits n mem).possible⟩
    rw [← slots] at next
    refine checkItems_sound ⟨next.hold, next.sat.mono fun _ known => ⟨known.1.1, known.2⟩⟩ after
      (runItems_passes freeAfter) (fun _ mem => by simp [allItems, mem]) ?_
    rw [Slots.scope_add, Walk.slots_static, outerScope, innerScope]
    exact fun _ mem => List.mem_append_right _ mem
  have ⟨safe, arms⟩ := Walk.check_sound walk shares state.hold elements
  refine ⟨fun k mem => ?_, fun visit mem => ?_, outerScope ▸ innerScope ▸ safe, ?_, fun env result => ?_⟩
  · obtain ⟨typed, -, fits⟩ := (checkInputs_static inputs).2 k mem
    exact c.inputSlots_scope ▸ (Expr.valid_of typed (by rintro _ _ _ ⟨⟩)).safe start.hold.scope fits
  · rcases Rule.run_visits admitted mem with mem | ⟨e, listed, mem⟩ | ⟨values, is, mem⟩
    · exact early visit mem
    · exact (passed e listed).2 visit mem
    · exact (late values is).2 visit mem
  · rw [Rule.run_result admitted, show c.rule.walk = c.walk from rfl]
    cases is : c.walk.values (c.rule.outerEnv call) (c.rule.elementEnvs call) <;> rintro ⟨⟩
    exact arms is
  · rw [Rule.run_result admitted, show c.rule.walk = c.walk from rfl] at result
    cases is : c.walk.values (c.rule.outerEnv call) (c.rule.elementEnvs call) <;> rw [is] at result <;> cases result
    have state := (late _ is).1
    obtain ⟨σ, holds, known, rounded⟩ := (checkOutputs_sound state.hold state.sat (fun _ => And.right) outputs).witness
    exact ⟨state.hold, fun o mem => (checkOutputs_each outputs o mem).imp_right (· _ state.hold),
      fun o mem => ListOutput.safe (lists o mem) state.hold, σ, holds, known.1, known.2, rounded⟩

/-- A call that a constraint refuses has run the items up to it. -/
theorem Certificate.checkRule_refused (ok : c.checkRule = .ok (final, model)) (refused : ¬c.rule.admits call = true) :
    ∀ visit ∈ (c.rule.run call).visits, visit.Checked c.allItems c.rule.scopedItems := by
  rw [checkRule] at ok; unpack ok
  obtain ⟨_, inputs, _, before, -⟩ := ok
  rw [Rule.run_refused refused]
  split
  · exact (checkItems_upToRefusal (checkInputs_sound inputs ‹_›) before (fun _ mem => by simp [allItems, mem])
      (by rw [inputSlots_scope]; exact fun _ mem => List.mem_append_left _ (List.mem_append_left _ mem))).2
  · exact List.forall_mem_nil _

end Rulec
