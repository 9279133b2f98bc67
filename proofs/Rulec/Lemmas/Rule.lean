import Rulec.Check.Rule
import Rulec.Lemmas.Output
import Rulec.Lemmas.Stage

/-! Follows a call through a checked rule, from its inputs to its outputs. -/

namespace Rulec

variable {rule : Rule} {call : Call}

theorem extend_self (env : Env) (decls : List Decl) : extend env (decls.map fun d => (d.name, env d.name)) = env := by
  funext x; rcases extend_cases decls (·.name) x with ⟨_, _, rfl, found⟩ | ⟨_, found⟩ <;> rw [found]

theorem Rule.scopedItems_subset {item scope} (mem : (item, scope) ∈ rule.scopedItems) : item ∈ rule.allItems := by
  have ofSteps {outer inner : Scope} {steps} (mem : (item, scope) ∈ Scope.along outer inner steps) :
      item ∈ steps.filterMap Step.item? := by
    induction steps generalizing inner with
    | nil => cases mem
    | cons step rest ih =>
      cases step with
      | spread => exact ih mem
      | item => exact (List.mem_cons.mp mem).elim (fun same => by cases same; exact .head _) (.tail _ <| ih ·)
  have ofStages {first : Scopes} {stages entry} (mem : entry ∈ first.along rule stages) : entry.1 ∈ stages := by
    induction stages generalizing first with
    | nil => cases mem
    | cons stage rest ih =>
      exact (List.mem_cons.mp mem).elim (fun same => by cases same; exact .head _) (.tail _ <| ih ·)
  obtain ⟨⟨stage, scopes⟩, listed, mem⟩ := List.mem_flatMap.mp mem
  refine List.mem_flatMap.mpr ⟨stage, ofStages listed, ?_⟩
  cases stage with
  | once => cases List.mem_singleton.mp mem; exact .head _
  | pass => exact ofSteps mem

variable [Strings] {c : Certificate} {ctx final : Context}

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

theorem Context.declareLists_static {lists} {ctx' : Context} (ok : ctx.declareLists lists = .ok ctx')
    (empty : ctx.lists = fun _ => {}) :
    ctx'.scopes = ⟨ctx.slots.scope, fieldScopes lists⟩ ∧ ctx'.totals = ctx.totals := by
  induction lists generalizing ctx' with
  | nil => cases ok; exact ⟨by rw [scopes, empty]; rfl, rfl⟩
  | cons entry rest ih =>
    rw [declareLists] at ok; unpack ok
    obtain ⟨middle, ok, m, -, rfl⟩ := ok
    obtain ⟨same, totals⟩ := ih ok
    obtain ⟨outer, lists⟩ := Scopes.mk.inj same
    refine ⟨?_, totals⟩
    simp only [scopes, Context.scopes_extend, outer, lists, Slots.scope_declare, Scopes.mk.injEq, true_and]
    funext list
    simp only [fieldScopes, extend, List.map_cons, List.lookup]
    cases list == entry.1 <;> rfl

theorem Context.declareLists_sound {lists values P} {ctx' : Context} (ok : ctx.declareLists lists = .ok ctx')
    (holds : ctx.Holds values P)
    (admitted : ∀ entry ∈ lists, ∀ element ∈ values.lists entry.1, ∀ d ∈ entry.2, d.admits (element d.name) = true) :
    ctx'.Holds values P := by
  induction lists generalizing ctx' with
  | nil => cases ok; exact holds
  | cons entry rest ih =>
    rw [declareLists] at ok; unpack ok
    obtain ⟨middle, ok, m, declared, rfl⟩ := ok
    obtain ⟨admits, admitted⟩ := List.forall_mem_cons.mp admitted
    have holds := ih ok admitted
    have same : extend values.lists [(entry.1, values.lists entry.1)] = values.lists := by
      funext list; rw [extend_one]; split <;> simp [*]
    have next := holds.replace (list := entry.1) (elements := values.lists entry.1) (model := middle.model.hide m)
      (known := ⟨Slots.add (fun _ => none) (declSlots entry.2), m⟩) (fun _ state => ⟨state.hold, state.sat.hide⟩)
      fun element mem => by
        have blank : State (fun _ => none) middle.model element (middle.Outer values.env) :=
          ⟨by rintro _ _ ⟨⟩, holds.state.sat.learn fun _ model known => ⟨⟨model, known.2⟩, by rintro _ _ ⟨⟩⟩⟩
        have state := blank.declare entry.2 (·.name) (·.slot) (element ·.name) declared fun d listed pos =>
          ⟨Decl.holds (admits element mem d listed) pos, rfl⟩
        rw [extend_self] at state
        exact ⟨state.hold, holds.state.hold, (state.sat.leave rfl fun _ known => known.1.1.1).mono fun _ known =>
          ⟨⟨known.1, known.2.2⟩, known.2.1.1.2⟩⟩
    rwa [same] at next

theorem Certificate.start_static (ok : c.start = .ok ctx) : ctx.scopes = c.rule.firstScopes ∧ ctx.totals = [] := by
  rw [start] at ok; unpack ok
  obtain ⟨_, -, ok⟩ := ok
  exact (Context.declareLists_static ok rfl).imp_left (·.trans (congrArg (Scopes.mk · _) c.inputSlots_scope))

theorem Certificate.start_sound (ok : c.start = .ok ctx) (inBounds : c.rule.inBounds call = true) :
    ctx.Tracks c.rule ⟨call.inputs, call.lists⟩ (InputsCoded c.inputs call.inputs) := by
  refine ⟨?_, by simp [(start_static ok).2]⟩
  rw [start] at ok; unpack ok
  obtain ⟨_, inputs, ok⟩ := ok
  have state := checkInputs_sound inputs inBounds
  simp only [Rule.inBounds, Rule.listsInBounds, Bool.and_eq_true, List.all_eq_true] at inBounds
  exact Context.declareLists_sound ok
    ⟨state, by rintro _ _ _ _ _ ⟨⟩, fun _ _ _ => state.mono fun _ _ =>
      ⟨⟨List.forall_mem_nil _, Facts.hold_nil⟩, by rintro _ _ ⟨⟩⟩⟩
    fun entry mem => (inBounds.1.2 entry mem).1

theorem Certificate.checkRule_inputs (ok : c.checkRule = .ok final) : ∃ m, c.checkInputs = .ok m := by
  simp only [checkRule, start] at ok; unpack ok
  obtain ⟨_, ⟨m, inputs, -⟩, -⟩ := ok
  exact ⟨m, inputs⟩

theorem Certificate.checkRule_static (ok : c.checkRule = .ok final) :
    c.rule.WellTyped ∧ final.scopes = c.rule.finalScopes ∧ final.totals = c.stages.flatMap Stage.totals := by
  obtain ⟨_, inputs⟩ := checkRule_inputs ok
  rw [checkRule] at ok; unpack ok
  obtain ⟨first, start, last, stages, _, outputs, lists, each, rfl⟩ := ok
  have stages := checkStages_static stages
  rw [(start_static start).1, (start_static start).2] at stages
  have scopes : last.scopes = c.rule.finalScopes := stages.2.1
  refine ⟨⟨fun k mem => c.inputSlots_scope ▸ ((checkInputs_static inputs).2 k mem).1, stages.1, ?_, ?_, ?_⟩, stages.2⟩
  all_goals rw [← scopes]; intro o mem
  · exact (checkOutputs_each outputs o mem).1
  · exact ListOutput.typed (lists o mem)
  · exact have ⟨_, ok, _⟩ := each o mem; Output.typed ok

/-- An answer's values suit their slots, and their codes satisfy the model. -/
structure Answer (rule : Rule) (slots : Slots) (model : Model) (call : Call) (env : Env) : Prop where
  hold : slots.Hold env
  outputs : ∀ o ∈ rule.outputs, o.wellTyped slots.scope = true ∧ o.Safe slots.scope env
  lists : ∀ o ∈ rule.listOutputs, o.Safe slots.scope env
  coded : ∃ σ, model.Holds σ ∧ InputsCoded rule.inputs call.inputs σ ∧ slots.Coded env σ
    ∧ ∀ o ∈ rule.outputs, o.Coded slots env σ

/-- What the checks establish about a call that is answered. -/
structure Certificate.Answers (c : Certificate) (final : Context) (call : Call) (values : Values) : Prop where
  answer : Answer c.rule final.slots final.model call values.env
  each : ∀ o ∈ c.eachOutputs, ∀ element ∈ values.lists o.1, o.2.Safe (final.lists o.1).slots.scope element
  sums : ∀ t ∈ final.totals, t.Holds c.rule values

theorem Certificate.checkRule_constraints (ok : c.checkRule = .ok final) (inBounds : c.rule.inBounds call = true) :
    ∀ k ∈ c.constraints, k.expr.Safe c.rule.inputScope call.inputs := fun k mem =>
  have ⟨_, inputs⟩ := checkRule_inputs ok
  have ⟨typed, _, fits⟩ := (checkInputs_static inputs).2 k mem
  c.inputSlots_scope ▸ (Expr.valid_of typed (by rintro _ _ _ ⟨⟩)).safe
    (checkInputs_sound inputs inBounds).hold.scope fits

theorem Certificate.checkRule_sound (ok : c.checkRule = .ok final) (whole : c.lacksFoldEvidence = false) (call : Call) :
    (c.rule.run call).Checked c c.rule.scopedStages
      ∧ ∀ values, (c.rule.run call).final = .ok values → c.Answers final call values := by
  by_cases inBounds : c.rule.inBounds call = true
  case neg => rw [Rule.run_outside inBounds]; exact ⟨⟨List.forall_mem_nil _, List.forall_mem_nil _, by simp⟩, by simp⟩
  rw [checkRule] at ok; unpack ok
  obtain ⟨first, start, last, stages, _, outputs, lists, each, rfl⟩ := ok
  obtain ⟨checked, ends⟩ := checkStages_sound stages whole (fun _ => id) (start_sound start inBounds)
  rw [(start_static start).1] at checked
  rw [Rule.run_eq inBounds]
  refine ⟨checked, fun values ran => ?_⟩
  obtain ⟨⟨state, hold, -⟩, sums⟩ := ends values ran
  obtain ⟨σ, holds, known, rounded⟩ := (checkOutputs_sound state.hold state.sat (fun _ => And.right) outputs).witness
  exact ⟨⟨state.hold, fun o mem => (checkOutputs_each outputs o mem).imp_right (· _ state.hold),
    fun o mem => ListOutput.safe (lists o mem) state.hold, σ, holds, known.1, known.2, rounded⟩,
    fun o mem element listed => have ⟨_, ok, _⟩ := each o mem; Output.safe ok (hold _ element listed), sums⟩

end Rulec
