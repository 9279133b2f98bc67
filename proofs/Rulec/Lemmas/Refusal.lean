import Rulec.Spec.Claims

/-! How a stage can end. With an arm for each verdict, a call is refused only for a reason in `Outcome.Refuses`. -/

namespace Rulec

variable {f : Fold} {env : Env} {elements : List Env} {refusal : Refusal}

/-- `seen` are the elements that the fold has already passed. -/
theorem Fold.loop_refuses {taken kept} (seen : List Env) (refused : f.loop env taken kept elements = .error refusal)
    (armed : refusal ≠ .noArm) (going : ∀ element ∈ seen, (Reduction.fold f).stopsAt element = false)
    (took : taken.isSome = true → ∃ first ∈ seen, ∃ unique, f.Takes first unique) :
    (Reduction.fold f).Refuses (seen ++ elements) refusal := by
  induction elements generalizing taken kept seen with
  | nil => cases refused
  | cons element rest ih =>
    have onward {now kept} (refused : f.loop env now kept rest = .error refusal)
        (goes : (Reduction.fold f).stopsAt element = false) (takes : now = taken ∨ ∃ unique, f.Takes element unique) :
        (Reduction.fold f).Refuses (seen ++ element :: rest) refusal := by
      rw [List.append_cons]
      refine ih _ refused (List.forall_mem_append.mpr ⟨going, List.forall_mem_singleton.mpr goes⟩) fun some => ?_
      rcases takes with rfl | takes
      · exact (took some).imp fun _ h => ⟨List.mem_append_left _ h.1, h.2⟩
      · exact ⟨element, by simp, takes⟩
    rcases found : f.arms.lookup (element f.column) with _ | _ | _ | e | ⟨unique, e⟩ | ⟨e, key⟩
    all_goals simp only [Fold.loop, found, reduceCtorEq] at refused
    · cases refused; contradiction
    · exact onward refused (by simp [Reduction.stopsAt, found]) (.inl rfl)
    · split at refused
      · rename_i twice
        obtain ⟨rfl, some⟩ := Bool.and_eq_true_iff.mp twice
        cases refused
        exact .takenTwice seen element rest rfl going (took some) ⟨e, found⟩
      · exact onward refused (by simp [Reduction.stopsAt, found]) (.inr ⟨unique, e, found⟩)
    · exact onward refused (by simp [Reduction.stopsAt, found]) (.inl rfl)

theorem Reduction.refusal_eq {r : Reduction} :
    r.refusal env elements = some refusal ↔ r.result env elements = .error refusal := by
  rw [Reduction.refusal]; cases r.result env elements <;> simp

theorem Reduction.refuses {r : Reduction} (refused : r.result env elements = .error refusal)
    (armed : refusal ≠ .noArm) :
    r.Refuses elements refusal := by
  cases r <;> rw [Reduction.result] at refused
  · split at refused <;> cases refused
    rename_i fails
    simp only [Tally.admits, Bool.and_eq_true, decide_eq_true_eq, Classical.not_and_iff_not_or_not, Rat.not_le] at fails
    exact .totalOutOfRange fails
  · cases refused
  · split at refused
    · cases refused
    · exact Fold.loop_refuses [] refused armed (by simp) (by simp)

/-! ### Passes -/

variable {rule : Rule} {p : Pass} {values next : Values} {outcome : Outcome}

/-- What each element's steps leave, and the items that ran for it. -/
def Pass.runs (p : Pass) (rule : Rule) (values : Values) : List (Env × List Visit) :=
  p.runEach Item.matching values.env (rule.elements values p.over)

/-- The values after a pass that leaves these elements. -/
def Pass.leaves (p : Pass) (values : Values) (elements : List Env) : Values :=
  ⟨extend values.env (p.reductions.map fun r => (r.name, r.value values.env elements)),
    extend values.lists [(p.over, elements)]⟩

/-- The four ways in which a pass can end. -/
inductive Pass.Ends (p : Pass) (values : Values) (runs : List (Env × List Visit)) : Outcome → Prop
  | spread {s} : s ∈ p.spreads → s.refuses values.env = true →
    Ends p values runs ⟨[], [⟨p, values.env, []⟩], .error .input⟩
  | guard {visits visit} {passed : List (Env × List Visit)} : (∀ s ∈ p.spreads, s.refuses values.env = false) →
    visits ⊆ runs.flatMap (·.2) → (∀ run ∈ passed, run ∈ runs ∧ run.2.any Visit.refuses = false) →
    visit ∈ visits → visit.refuses = true →
      Ends p values runs ⟨visits, [⟨p, values.env, passed.map (·.1)⟩], .error .input⟩
  | reduction {visits r refusal} : (∀ s ∈ p.spreads, s.refuses values.env = false) →
    visits ⊆ runs.flatMap (·.2) → (∀ run ∈ runs, run.2.any Visit.refuses = false) →
    r ∈ p.reductions → r.result values.env (runs.map (·.1)) = .error refusal →
    Ends p values runs ⟨visits, [⟨p, values.env, runs.map (·.1)⟩], .error refusal⟩
  | done {visits} : (∀ s ∈ p.spreads, s.refuses values.env = false) →
    visits ⊆ runs.flatMap (·.2) → (∀ run ∈ runs, run.2.any Visit.refuses = false) →
    (∀ r ∈ p.reductions, r.refusal values.env (runs.map (·.1)) = none) →
    Ends p values runs ⟨visits, [⟨p, values.env, runs.map (·.1)⟩], .ok (p.leaves values (runs.map (·.1)))⟩

theorem Pass.ends (p : Pass) (rule : Rule) (values : Values) :
    p.Ends values (p.runs rule values) (p.run rule Item.matching values) := by
  simp only [Pass.run]
  rw [← Pass.runs]
  generalize p.runs rule values = runs
  have taken n : (runs.take n).flatMap (·.2) ⊆ runs.flatMap (·.2) := fun _ mem =>
    List.mem_flatMap.mpr ((List.mem_flatMap.mp mem).imp fun _ found => ⟨List.mem_of_mem_take found.1, found.2⟩)
  split <;> rename_i shared
  · obtain ⟨s, mem, refuses⟩ := List.any_eq_true.mp shared
    exact .spread mem refuses
  have shared : ∀ s ∈ p.spreads, s.refuses values.env = false := by simpa using shared
  split <;> rename_i found
  · obtain ⟨inside, refuses, earlier⟩ := List.findIdx?_eq_some_iff_getElem.mp found
    obtain ⟨visit, mem, refuses⟩ := List.any_eq_true.mp refuses
    refine .guard shared (taken _) (fun run mem => ⟨List.mem_of_mem_take mem, ?_⟩)
      (List.mem_flatMap.mpr ⟨_, List.mem_take_iff_getElem.mpr ⟨_, by omega, rfl⟩, mem⟩) refuses
    obtain ⟨j, before, rfl⟩ := List.mem_take_iff_getElem.mp mem
    exact Bool.eq_false_iff.mpr (earlier j (by omega))
  · have passes := List.findIdx?_eq_none_iff.mp found
    split <;> rename_i first
    · obtain ⟨r, mem, refused⟩ := List.exists_of_findSome?_eq_some first
      exact .reduction shared (taken _) passes mem (Reduction.refusal_eq.mp refused)
    · exact .done shared (taken _) passes (List.findSome?_eq_none_iff.mp first)

theorem Pass.run_ok : (p.run rule Item.matching values).final = .ok next ↔
    (∀ s ∈ p.spreads, s.refuses values.env = false) ∧ (∀ run ∈ p.runs rule values, run.2.any Visit.refuses = false)
      ∧ (∀ r ∈ p.reductions, r.refusal values.env ((p.runs rule values).map (·.1)) = none)
      ∧ p.leaves values ((p.runs rule values).map (·.1)) = next := by
  have ends := p.ends rule values
  generalize p.run rule Item.matching values = outcome at ends
  cases ends with
  | spread mem refuses => exact iff_of_false nofun fun h => by simp [h.1 _ mem] at refuses
  | guard _ ran _ mem refuses =>
    obtain ⟨run, listed, mem⟩ := List.mem_flatMap.mp (ran mem)
    exact iff_of_false nofun fun h => List.any_eq_false.mp (h.2.1 run listed) _ mem refuses
  | reduction _ _ _ mem refused =>
    exact iff_of_false nofun fun h => nomatch (h.2.2.1 _ mem).symm.trans (Reduction.refusal_eq.mpr refused)
  | done shared _ passes reduced =>
    exact ⟨fun is => ⟨shared, passes, reduced, Except.ok.inj is⟩, fun h => congrArg _ h.2.2.2⟩

/-! ### Any outcome -/

/-- An item that refuses ends the call, and a call that breaks no constraint is refused only for a listed reason. -/
structure Outcome.Explained (outcome : Outcome) : Prop where
  ends : ∀ visit ∈ outcome.visits, visit.refuses = true → outcome.final = .error .input
  listed : ∀ refusal, outcome.final = .error refusal → refusal ≠ .noArm →
    (∀ visit ∈ outcome.visits, visit.breaksConstraint = false) → outcome.Refuses refusal

theorem Outcome.refuses_of_visit {visit} (mem : visit ∈ outcome.visits) (refuses : visit.refuses = true)
    (admitted : visit.breaksConstraint = false) : outcome.Refuses .input := by
  obtain ⟨⟨_, _, _, _, _, _ | _, _⟩ | _, _, _⟩ := visit
  · simp only [Visit.refuses, Bool.false_or, Bool.and_eq_true, decide_eq_true_eq] at refuses
    exact .guardFails _ _ mem rfl refuses.1 refuses.2
  · simp [Visit.breaksConstraint, refuses] at admitted
  · cases refuses

theorem Stage.explained (stage : Stage) : (stage.run rule Item.matching values).Explained := by
  cases stage with
  | once item =>
    refine ⟨List.forall_mem_singleton.mpr (if_pos ·), fun refusal refused _ admitted => ?_⟩
    simp only [Stage.run] at refused
    split at refused <;> cases refused
    exact Outcome.refuses_of_visit (.head _) ‹_› (admitted _ (.head _))
  | pass p =>
    have ends := p.ends rule values
    have quiet {visits : List Visit} {goal : Prop} (ran : visits ⊆ (p.runs rule values).flatMap (·.2))
        (passes : ∀ run ∈ p.runs rule values, run.2.any Visit.refuses = false) :
        ∀ visit ∈ visits, visit.refuses = true → goal := fun visit mem refuses =>
      have ⟨run, listed, mem⟩ := List.mem_flatMap.mp (ran mem)
      absurd refuses (List.any_eq_false.mp (passes run listed) _ mem)
    rw [Stage.run]
    generalize p.run rule Item.matching values = outcome at ends
    cases ends with
    | spread mem refuses =>
      exact ⟨fun _ _ _ => rfl, by rintro _ ⟨⟩ _ _; exact .nothingToShareBy _ _ (.head _) mem refuses⟩
    | guard _ _ _ mem refuses =>
      exact ⟨fun _ _ _ => rfl, by rintro _ ⟨⟩ _ admitted; exact Outcome.refuses_of_visit mem refuses (admitted _ mem)⟩
    | reduction _ ran passes mem refused =>
      exact ⟨quiet ran passes,
        by rintro _ ⟨⟩ armed _; exact .reduction _ _ (.head _) mem (Reduction.refuses refused armed)⟩
    | done _ ran passes => exact ⟨quiet ran passes, by rintro _ ⟨⟩⟩

theorem Rule.explained (stages : List Stage) : (rule.runStages Item.matching stages values).Explained := by
  induction stages generalizing values with
  | nil => exact ⟨List.forall_mem_nil _, by rintro _ ⟨⟩⟩
  | cons stage rest ih =>
    have first := stage.explained (rule := rule) (values := values)
    simp only [Rule.runStages]
    split <;> rename_i next final
    · exact first
    refine ⟨List.forall_mem_append.mpr ⟨fun visit mem refuses => ?_, (@ih next).ends⟩,
      fun refusal refused armed admitted => ?_⟩
    · rw [first.ends visit mem refuses] at final; cases final
    cases (@ih next).listed refusal refused armed (List.forall_mem_append.mp admitted).2 with
    | guardFails visit d mem item guard broken =>
      exact .guardFails visit d (List.mem_append_right _ mem) item guard broken
    | nothingToShareBy walk s mem listed refuses =>
      exact .nothingToShareBy walk s (List.mem_append_right _ mem) listed refuses
    | reduction walk r mem listed refuses => exact .reduction walk r (List.mem_append_right _ mem) listed refuses

theorem Rule.runStages_ok {stage rest} : (rule.runStages Item.matching (stage :: rest) values).final = .ok next ↔
    ∃ middle, (stage.run rule Item.matching values).final = .ok middle
      ∧ (rule.runStages Item.matching rest middle).final = .ok next := by
  simp only [Rule.runStages]
  split <;> simp [*]

theorem Stage.once_ok {item} : ((Stage.once item).run rule Item.matching values).final = .ok next ↔
    Visit.refuses ⟨item, values.env, item.matching values.env⟩ = false
      ∧ ⟨Visit.after ⟨item, values.env, item.matching values.env⟩, values.lists⟩ = next := by
  simp only [Stage.run]
  split <;> simp_all

variable {call : Call}

theorem Rule.run_eq (inBounds : rule.inBounds call = true) :
    rule.run call = rule.runStages Item.matching rule.stages ⟨call.inputs, call.lists⟩ := if_pos inBounds

theorem Rule.run_outside (outside : ¬rule.inBounds call = true) : rule.run call = ⟨[], [], .error .input⟩ :=
  if_neg outside

theorem Rule.inBounds_of_final (answered : (rule.run call).final = .ok values) : rule.inBounds call = true :=
  Classical.byContradiction fun outside => by rw [Rule.run_outside outside] at answered; cases answered

theorem Outcome.result_ok : outcome.result = .ok env ↔ ∃ values, outcome.final = .ok values ∧ values.env = env := by
  rw [Outcome.result]; cases outcome.final <;> simp [Except.map]

theorem Rule.inBounds_of_answer (answered : (rule.run call).result = .ok env) : rule.inBounds call = true :=
  have ⟨_, final, _⟩ := Outcome.result_ok.mp answered
  inBounds_of_final final

theorem Rule.run_refused (refused : ¬rule.admits call = true) : (rule.run call).final = .error .input := by
  by_cases inBounds : rule.inBounds call = true
  · obtain ⟨visit, mem, breaks⟩ : ∃ visit ∈ (rule.run call).visits, visit.breaksConstraint = true := by
      simpa [Rule.admits, inBounds] using refused
    rw [Rule.run_eq inBounds] at mem ⊢
    exact (Rule.explained _).ends visit mem (Bool.and_eq_true_iff.mp breaks).1
  · rw [Rule.run_outside inBounds]

theorem Rule.run_refuses (admitted : rule.admits call = true) (refused : (rule.run call).final = .error refusal)
    (armed : refusal ≠ .noArm) : (rule.run call).Refuses refusal := by
  obtain ⟨inBounds, unbroken⟩ := Bool.and_eq_true_iff.mp admitted
  rw [Rule.run_eq inBounds] at refused unbroken ⊢
  exact (Rule.explained _).listed refusal refused armed (by simpa using unbroken)

end Rulec
