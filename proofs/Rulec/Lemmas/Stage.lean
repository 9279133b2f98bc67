import Rulec.Lemmas.Refusal
import Rulec.Lemmas.Steps

/-! Each stage that runs is checked, and leaves the call's values in the context that its check returns. -/

namespace Rulec

variable {c : Certificate} {ctx ctx' : Context} {values next : Values} {P : Assignment → Prop}
  {p : Pass} {stage : Stage}

/-- What the checks establish about the items and the passes that ran. -/
structure Outcome.Checked (outcome : Outcome) (c : Certificate) (stages : List (Stage × Scopes)) : Prop where
  visits : ∀ visit ∈ outcome.visits,
    visit.Among c (stages.flatMap fun (stage, scopes) => stage.scopedItems c.rule scopes)
  walks : ∀ walk ∈ outcome.walks, ∃ scopes, (.pass walk.pass, scopes) ∈ stages
    ∧ ∀ r ∈ walk.pass.reductions, r.Safe scopes.outer (walk.pass.inner c.rule scopes) walk.env walk.elements
  arms : outcome.final ≠ .error .noArm

theorem Outcome.Checked.mono {outcome : Outcome} {stages more} (checked : outcome.Checked c stages)
    (sub : stages ⊆ more) :
    outcome.Checked c more :=
  ⟨fun visit mem => (checked.visits visit mem).mono fun _ mem =>
      List.mem_flatMap.mpr ((List.mem_flatMap.mp mem).imp fun _ found => ⟨sub found.1, found.2⟩),
    fun walk mem => (checked.walks walk mem).imp fun _ found => ⟨sub found.1, found.2⟩, checked.arms⟩

/-- A stage leaves a total as it was, if it binds neither of its names. -/
theorem Total.Holds.keep {t : Total} {rule : Rule} (holds : t.Holds rule values)
    (apart : t.total ∉ stage.names ∧ t.part ∉ stage.names)
    (ran : (stage.run rule Item.matching values).final = .ok next) :
    t.Holds rule next := by
  refine ⟨holds.own, ?_⟩
  cases stage with
  | once item =>
    obtain ⟨-, rfl⟩ := Stage.once_ok.mp ran
    dsimp only
    rw [Visit.after_other apart.1]; exact holds.relates
  | pass p =>
    obtain ⟨-, -, -, rfl⟩ := Pass.run_ok.mp ran
    simp only [Stage.names, List.mem_append, not_or] at apart
    simp only [Pass.leaves, extend_one]
    rw [extend_other (by rw [List.map_map]; exact apart.1.2)]
    split <;> rename_i same
    · rw [Pass.runs, Pass.runEach_other apart.2.1, Rule.elements_column holds.own, ← same]; exact holds.relates
    · exact holds.relates

variable [Strings]

/-! ### Passes -/

/-- The check of a pass, taken apart. `inner` and `m` are the names and the model that its steps leave. -/
structure Pass.Checked (p : Pass) (c : Certificate) (ctx : Context) (inner : Slots) (m : Model) : Prop where
  distinct : (Stage.pass p).names.Nodup
  apart : ∀ s ∈ p.spreads, s.total ∉ (Stage.pass p).names
  spreads : ∀ s ∈ p.spreads, s.check ctx p.over (ctx.enter c.rule p.over).slots.scope = .ok ()
  steps : c.checkSteps ctx.slots (ctx.enter c.rule p.over).slots (ctx.enter c.rule p.over).model p.steps
    = .ok (inner, m)
  reductions : ∀ r ∈ p.reductions, r.check ctx.slots.scope inner.scope (c.rule.lengthLimits p.over) = .ok ()
    ∧ r.checkAllocations c ctx.slots inner ctx.model m = .ok ()

theorem Certificate.checkPass_ok {again} (ok : c.checkPass ctx p again = .ok ctx') :
    ∃ inner m bounds model, p.Checked c ctx inner m ∧ bounds ⊆ p.reductions.flatMap (·.boundFacts ctx.slots inner)
      ∧ (ctx.model.hide (m.assume bounds)).declareSlots
        (p.reductions.map fun r => (r.name, r.slot ctx.slots inner)) = .ok model
      ∧ ctx' = { ctx with
        slots := ctx.slots.add (p.reductions.map fun r => (r.name, r.slot ctx.slots inner)), model
        lists := extend ctx.lists [(p.over, ⟨inner, m.assume bounds⟩)] } := by
  rw [checkPass] at ok; unpack ok
  obtain ⟨⟨distinct, apart⟩, spreads, ⟨inner, m⟩, steps, reductions, model, declared, rfl⟩ := ok
  exact ⟨inner, m, _, model, ⟨distinct, by simpa using apart, spreads, steps, reductions⟩,
    by split <;> simp, declared, rfl⟩

namespace Pass.Checked

variable {inner : Slots} {m : Model} (checked : p.Checked c ctx inner m)
include checked

theorem scope : inner.scope = p.inner c.rule ctx.scopes := by
  rw [(Certificate.checkSteps_static checked.steps).1, Context.enter_scope]; rfl

theorem wellTyped : (Stage.pass p).WellTyped c.rule ctx.scopes := by
  refine ⟨?_, ?_, ?_⟩
  · have typed := (Certificate.checkSteps_static checked.steps).2
    rwa [Context.enter_scope] at typed
  · rintro _ ⟨⟩ s mem
    have ok := checked.spreads s mem
    rw [Spread.check, Context.enter_scope] at ok; unpack ok; exact ok.2.2.1
  · rintro _ ⟨⟩ r mem
    exact checked.scope ▸ Reduction.wellTyped_of_check (checked.reductions r mem).1

variable (holds : ctx.Holds values P) (sums : ∀ t ∈ ctx.totals, t.Holds c.rule values)
include holds

include sums in
theorem runs (shared : ∀ s ∈ p.spreads, s.refuses values.env = false) {run} (mem : run ∈ p.runs c.rule values) :
    (run.2.any Visit.refuses = false → State inner m run.1 (ctx.Outer values.env))
      ∧ ∀ visit ∈ run.2, visit.Among c ((Stage.pass p).scopedItems c.rule ctx.scopes) := by
  obtain ⟨position, located⟩ := List.getElem?_of_mem mem
  obtain ⟨element, found, rfl⟩ := Option.map_eq_some_iff.mp (Pass.getElem?_runEach.symm.trans located)
  rw [Stage.scopedItems, ← Context.enter_scope]
  refine Certificate.checkSteps_sound (holds.enter (List.mem_of_getElem? found)) checked.steps fun s listed => ?_
  have sound := Spread.check_sound (checked.spreads s listed) holds sums (shared s listed)
  rw [Pass.shareAt_eq listed,
    List.getElem?_eq_getElem (Spread.length_shares.symm ▸ (List.getElem?_eq_some_iff.mp found).1)]
  exact ⟨sound.holds _ (List.getElem_mem _), fun σ known => sound.below _ (List.getElem_mem _) σ known.2⟩

theorem reduces (whole : ∀ r ∈ p.reductions, c.lacksEvidence r = false) {elements Q}
    (each : ∀ element ∈ elements, State inner m element Q) {r} (mem : r ∈ p.reductions) :
    r.Sound ctx.slots inner values.env elements :=
  Reduction.check_sound (checked.reductions r mem).1
    (by rintro f rfl; exact Fold.allocates (checked.reductions _ mem).2 (whole _ mem) holds.state each)
    holds.state.hold fun element mem => (each element mem).hold

include sums

/-- Whichever way the pass ends, what ran in it is checked. -/
theorem partway (whole : ∀ r ∈ p.reductions, c.lacksEvidence r = false)
    (shared : ∀ s ∈ p.spreads, s.refuses values.env = false) {visits final} {passed : List (Env × List Visit)}
    (ran : visits ⊆ (p.runs c.rule values).flatMap (·.2))
    (passes : ∀ run ∈ passed, run ∈ p.runs c.rule values ∧ run.2.any Visit.refuses = false)
    (arms : final = .error .noArm → ∃ r ∈ p.reductions, r.result values.env (passed.map (·.1)) = .error .noArm) :
    Outcome.Checked ⟨visits, [⟨p, values.env, passed.map (·.1)⟩], final⟩ c [(.pass p, ctx.scopes)] := by
  have each : ∀ element ∈ passed.map (·.1), State inner m element (ctx.Outer values.env) :=
    List.forall_mem_map.mpr fun run mem => (checked.runs holds sums shared (passes run mem).1).1 (passes run mem).2
  refine ⟨fun visit mem => ?_, List.forall_mem_singleton.mpr ⟨ctx.scopes, .head _, fun r mem => ?_⟩, fun is => ?_⟩
  · obtain ⟨run, listed, mem⟩ := List.mem_flatMap.mp (ran mem)
    rw [List.flatMap_singleton]
    exact (checked.runs holds sums shared listed).2 visit mem
  · dsimp only
    rw [← checked.scope]
    exact (checked.reduces holds whole each mem).safe
  · obtain ⟨r, mem, refused⟩ := arms is
    exact (checked.reduces holds whole each mem).arms refused

theorem outcome (whole : ∀ r ∈ p.reductions, c.lacksEvidence r = false) :
    (p.run c.rule Item.matching values).Checked c [(.pass p, ctx.scopes)] := by
  have ends := p.ends c.rule values
  generalize p.run c.rule Item.matching values = outcome at ends
  cases ends with
  | spread =>
    refine ⟨List.forall_mem_nil _, List.forall_mem_singleton.mpr ⟨ctx.scopes, .head _, fun r mem => ?_⟩, by simp⟩
    dsimp only
    rw [← checked.scope]
    exact (checked.reduces holds whole (Q := fun _ => True) (List.forall_mem_nil _) mem).safe
  | guard shared ran passes => exact checked.partway holds sums whole shared ran passes (by simp)
  | reduction shared ran passes mem refused =>
    exact checked.partway holds sums whole shared ran (fun run mem => ⟨mem, passes run mem⟩)
      fun is => ⟨_, mem, Except.error.inj is ▸ refused⟩
  | done shared ran passes =>
    exact checked.partway holds sums whole shared ran (fun run mem => ⟨mem, passes run mem⟩) (by simp)

/-- The totals that the pass brings hold once it has ended. -/
theorem totals (ran : (p.run c.rule Item.matching values).final = .ok next) {t} (mem : t ∈ (Stage.pass p).totals) :
    t.Relates (next.env t.total) ((next.lists t.over).map (· t.part)) := by
  obtain ⟨shared, passes, reduced, rfl⟩ := Pass.run_ok.mp ran
  obtain ⟨steps, reductions, -⟩ := List.nodup_append.mp checked.distinct
  rcases List.mem_append.mp mem with mem | mem
  · obtain ⟨s, listed, rfl⟩ := List.mem_map.mp mem
    have sound := Spread.check_sound (checked.spreads s listed) holds sums (shared s listed)
    simp only [Pass.leaves, Spread.asTotal, extend_one, if_true]
    rw [extend_other (by rw [List.map_map]; exact fun mem => checked.apart s listed (List.mem_append_right _ mem)),
      Pass.runs, Pass.runEach_share steps listed passes]
    exact ⟨by rw [sound.sum, ← sum_intCast, List.map_map]; rfl,
      fun _ => List.forall_mem_map.mpr fun share mem => Rat.intCast_nonneg.mpr (sound.nonneg share mem)⟩
  · obtain ⟨r, listed, is⟩ := List.mem_filterMap.mp mem
    obtain tally | _ | _ := r <;> simp only [Option.ite_none_right_eq_some, reduceCtorEq] at is
    obtain ⟨adds, ⟨⟩⟩ := is
    have result := Reduction.result_of_refusal (reduced _ listed)
    rw [Reduction.result] at result
    split at result <;> simp only [Except.ok.injEq, reduceCtorEq] at result
    simp only [Pass.leaves, Tally.total, extend_one, if_true]
    rcases extend_cases p.reductions (·.name) tally.name with ⟨other, also, name, found⟩ | ⟨none, -⟩
    · rw [found, eq_of_nodup_map reductions also listed name, ← result]
      exact ⟨Tally.value_eq adds, by rintro ⟨⟩⟩
    · exact absurd rfl (none _ listed)

end Pass.Checked

theorem Certificate.checkPass_holds {again} (ok : c.checkPass ctx p again = .ok ctx')
    (whole : ∀ r ∈ p.reductions, c.lacksEvidence r = false) (holds : ctx.Holds values P)
    (sums : ∀ t ∈ ctx.totals, t.Holds c.rule values) (ran : (p.run c.rule Item.matching values).final = .ok next) :
    ctx'.Holds next P := by
  obtain ⟨inner, m, bounds, model, checked, sub, declared, rfl⟩ := checkPass_ok ok
  obtain ⟨shared, passes, reduced, rfl⟩ := Pass.run_ok.mp ran
  have each : ∀ element ∈ (p.runs c.rule values).map (·.1), State inner m element (ctx.Outer values.env) :=
    List.forall_mem_map.mpr fun run mem => (checked.runs holds sums shared mem).1 (passes run mem)
  generalize (p.runs c.rule values).map (·.1) = elements at each reduced
  have result r mem := Reduction.result_of_refusal (reduced r mem)
  have suits r mem := (checked.reduces holds whole each mem).holds (result r mem)
  have bind {Q} (state : State ctx.slots (ctx.model.hide (m.assume bounds)) values.env Q) :=
    state.declare p.reductions (·.name) (·.slot ctx.slots inner) (·.value values.env elements) declared suits
  refine holds.replace (fun Q state => (bind ⟨state.hold, state.sat.hide⟩).mono fun _ => And.left) fun element mem =>
    ⟨(each element mem).hold, ?_⟩
  have left := (each element mem).sat.leave (m := ctx.model) (inner := m.assume bounds) rfl fun _ known => known.1.1
  refine (bind (Q := Element.Knows ⟨inner, m⟩ element)
    ⟨holds.state.hold, left.mono fun _ known => ⟨⟨known.1, known.2.2⟩, known.2.1.2⟩⟩).mono fun σ ⟨known, coded⟩ =>
      ⟨⟨known.1.1, Facts.hold_append.mpr ⟨known.1.2, fun fact listed => ?_⟩⟩, known.2⟩
  obtain ⟨r, bound, listed⟩ := List.mem_flatMap.mp (sub listed)
  rw [Model.declareSlots] at declared; unpack declared
  exact Reduction.boundFacts_hold (checked.reductions r bound).1 (fun element mem => (each element mem).hold)
    (result r bound) (suits r bound (declared.1 _ (List.mem_map_of_mem bound))).1 mem known.2
      (coded r bound) fact listed

/-! ### Stages -/

theorem Certificate.checkStage_static {later} (ok : c.checkStage ctx stage later = .ok ctx') :
    stage.WellTyped c.rule ctx.scopes ∧ ctx'.scopes = stage.after c.rule ctx.scopes
      ∧ ctx'.totals = ctx.totals ++ stage.totals := by
  rw [checkStage] at ok; unpack ok
  obtain ⟨-, -, middle, ok, rfl⟩ := ok
  cases stage with
  | once item =>
    rw [Stage.check, checkOnce] at ok; unpack ok
    obtain ⟨_, -, ⟨slots, model⟩, added, rfl⟩ := ok
    obtain ⟨typed, scope⟩ := Item.add_static added
    exact ⟨⟨List.forall_mem_singleton.mpr typed, by simp, by simp⟩, congrArg (Scopes.mk · _) scope, rfl⟩
  | pass p =>
    rw [Stage.check] at ok
    obtain ⟨inner, m, bounds, model, checked, -, -, rfl⟩ := checkPass_ok ok
    refine ⟨checked.wellTyped, ?_, rfl⟩
    rw [Stage.after, ← checked.scope, Context.scopes]
    dsimp only
    rw [Context.scopes_extend, Slots.scope_add, List.map_map]; rfl

/-- The call's values are in the context, and its totals add up. -/
structure Context.Tracks (ctx : Context) (rule : Rule) (values : Values) (P : Assignment → Prop) : Prop where
  holds : ctx.Holds values P
  sums : ∀ t ∈ ctx.totals, t.Holds rule values

theorem Certificate.checkStage_sound {later} (ok : c.checkStage ctx stage later = .ok ctx')
    (whole : c.lacksFoldEvidence = false) (mem : stage ∈ c.rule.stages) (tracks : ctx.Tracks c.rule values P) :
    (stage.run c.rule Item.matching values).Checked c [(stage, ctx.scopes)]
      ∧ ∀ next, (stage.run c.rule Item.matching values).final = .ok next → ctx'.Tracks c.rule next P := by
  obtain ⟨holds, sums⟩ := tracks
  rw [checkStage] at ok; unpack ok
  obtain ⟨apart, own, middle, ok, rfl⟩ := ok
  simp only [List.all_eq_true, Bool.and_eq_true, decide_eq_true_eq] at apart own
  suffices _ ∧ ∀ next, (stage.run c.rule Item.matching values).final = .ok next → middle.Holds next P
      ∧ ∀ t ∈ stage.totals, t.Relates (next.env t.total) ((next.lists t.over).map (· t.part)) from
    ⟨this.1, fun next ran => have ⟨⟨state, hold, each⟩, new⟩ := this.2 next ran
      ⟨⟨state, hold, each⟩, List.forall_mem_append.mpr
        ⟨fun t mem => (sums t mem).keep (apart t mem) ran, fun t mem => ⟨own t mem, new t mem⟩⟩⟩⟩
  cases stage with
  | once item =>
    rw [Stage.check, checkOnce] at ok; unpack ok
    obtain ⟨known, lemmas, ⟨slots, model⟩, added, rfl⟩ := ok
    have sound {Q} (state : State ctx.slots ctx.model values.env Q) :=
      Item.add_sound state (Context.checkLemmas_sound lemmas holds sums) added
    refine ⟨⟨List.forall_mem_singleton.mpr ⟨_, .head _, (sound holds.state).1⟩, List.forall_mem_nil _, ?_⟩,
      fun next ran => ?_⟩
    · simp only [Stage.run]; split <;> simp
    · obtain ⟨passes, rfl⟩ := Stage.once_ok.mp ran
      exact ⟨⟨(sound holds.state).2 passes, holds.hold, fun list element mem =>
        (sound (holds.each list element mem)).2 passes⟩, List.forall_mem_nil _⟩
  | pass p =>
    rw [Stage.check] at ok
    have whole : ∀ r ∈ p.reductions, c.lacksEvidence r = false := by
      simpa using List.any_eq_false.mp whole p (List.mem_filterMap.mpr ⟨_, mem, rfl⟩)
    have ⟨_, _, _, _, checked, _⟩ := checkPass_ok ok
    exact ⟨checked.outcome holds sums whole, fun next ran =>
      ⟨checkPass_holds ok whole holds sums ran, fun _ => checked.totals holds sums ran⟩⟩

theorem Certificate.checkStages_static {stages} (ok : c.checkStages ctx stages = .ok ctx') :
    (∀ s ∈ ctx.scopes.along c.rule stages, s.1.WellTyped c.rule s.2)
      ∧ ctx'.scopes = stages.foldl (Stage.after c.rule) ctx.scopes
      ∧ ctx'.totals = ctx.totals ++ stages.flatMap Stage.totals := by
  induction stages generalizing ctx with
  | nil => cases ok; exact ⟨List.forall_mem_nil _, rfl, by simp⟩
  | cons stage rest ih =>
    rw [checkStages] at ok; unpack ok
    obtain ⟨middle, first, ok⟩ := ok
    obtain ⟨typed, scopes, totals⟩ := checkStage_static first
    have later := ih ok
    rw [scopes, totals, List.append_assoc] at later
    exact ⟨List.forall_mem_cons.mpr ⟨typed, later.1⟩, later.2⟩

theorem Certificate.checkStages_sound {stages} (ok : c.checkStages ctx stages = .ok ctx')
    (whole : c.lacksFoldEvidence = false) (known : stages ⊆ c.rule.stages) (tracks : ctx.Tracks c.rule values P) :
    (c.rule.runStages Item.matching stages values).Checked c (ctx.scopes.along c.rule stages)
      ∧ ∀ next, (c.rule.runStages Item.matching stages values).final = .ok next → ctx'.Tracks c.rule next P := by
  induction stages generalizing ctx values with
  | nil => cases ok; exact ⟨⟨List.forall_mem_nil _, List.forall_mem_nil _, by rintro ⟨⟩⟩, by rintro _ ⟨⟩; exact tracks⟩
  | cons stage rest ih =>
    rw [checkStages] at ok; unpack ok
    obtain ⟨middle, first, ok⟩ := ok
    rw [List.cons_subset] at known
    obtain ⟨checked, onward⟩ := checkStage_sound first whole known.1 tracks
    have checked := checked.mono (more := ctx.scopes.along c.rule (stage :: rest)) (by simp [Scopes.along])
    simp only [Rule.runStages]
    split <;> rename_i final
    · exact ⟨checked, fun _ ran => by rw [final] at ran; cases ran⟩
    obtain ⟨later, ends⟩ := ih ok known.2 (onward _ final)
    have later := later.mono (more := ctx.scopes.along c.rule (stage :: rest))
      ((checkStage_static first).2.1 ▸ List.subset_cons_self ..)
    exact ⟨⟨List.forall_mem_append.mpr ⟨checked.visits, later.visits⟩,
      List.forall_mem_append.mpr ⟨checked.walks, later.walks⟩, later.arms⟩, ends⟩

end Rulec
