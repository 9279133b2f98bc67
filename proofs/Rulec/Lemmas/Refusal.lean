import Rulec.Spec.Claims

/-! A walk that has an arm for each verdict refuses a list only for a reason in `Walk.Refuses`. -/

namespace Rulec

variable {f : Fold} {env : Env} {items : List Env} {refusal : Refusal}

/-- `seen` are the elements that the fold has already passed. -/
theorem Fold.loop_refuses {taken kept} (seen : List Env) (refused : f.loop env taken kept items = .error refusal)
    (armed : refusal ≠ .noArm) (going : ∀ item ∈ seen, (Walk.fold f).stopsAt item = false)
    (took : taken.isSome = true → ∃ first ∈ seen, ∃ unique, f.Takes first unique) :
    (Walk.fold f).Refuses (seen ++ items) refusal := by
  induction items generalizing taken kept seen with
  | nil => cases refused
  | cons item rest ih =>
    have onward {now kept} (refused : f.loop env now kept rest = .error refusal)
        (goes : (Walk.fold f).stopsAt item = false) (takes : now = taken ∨ ∃ unique, f.Takes item unique) :
        (Walk.fold f).Refuses (seen ++ item :: rest) refusal := by
      rw [List.append_cons]
      refine ih _ refused (List.forall_mem_append.mpr ⟨going, List.forall_mem_singleton.mpr goes⟩) fun some => ?_
      rcases takes with rfl | takes
      · exact (took some).imp fun _ h => ⟨List.mem_append_left _ h.1, h.2⟩
      · exact ⟨item, by simp, takes⟩
    rcases found : f.arms.lookup (item f.column) with _ | _ | _ | e | ⟨unique, e⟩ | ⟨e, key⟩
    all_goals simp only [Fold.loop, found, reduceCtorEq] at refused
    · cases refused; contradiction
    · exact onward refused (by simp [Walk.stopsAt, found]) (.inl rfl)
    · split at refused
      · rename_i twice
        obtain ⟨rfl, some⟩ := Bool.and_eq_true_iff.mp twice
        cases refused
        exact .takenTwice seen item rest rfl going (took some) ⟨e, found⟩
      · exact onward refused (by simp [Walk.stopsAt, found]) (.inr ⟨unique, e, found⟩)
    · exact onward refused (by simp [Walk.stopsAt, found]) (.inl rfl)

theorem Walk.refuses {w : Walk} (refused : w.values env items = .error refusal) (armed : refusal ≠ .noArm) :
    w.Refuses items refusal := by
  cases w <;> rw [Walk.values] at refused <;> split at refused <;> try contradiction
  next all fails =>
    cases refused
    obtain ⟨t, mem, fails⟩ := List.all_eq_false.mp (Bool.not_eq_true _ ▸ fails)
    by_cases outside : t.value items < t.low ∨ t.high < t.value items
    · exact .totalOutOfRange t mem outside
    · simp only [not_or, Rat.not_lt] at outside
      simp only [Tally.admits, outside, decide_true, Bool.true_and, Bool.or_eq_true, not_or, decide_eq_true_eq] at fails
      exact .listTooLong t mem (by simpa [Option.isSome_iff_ne_none] using fails.1) (Rat.not_le.mp fails.2)
  next f _ =>
    cases loop : f.loop env none none items <;> rw [loop] at refused <;> cases refused
    exact Fold.loop_refuses [] loop armed (by simp) (by simp)

end Rulec
