import Rulec.Check.Contract
import Rulec.Lemmas.Tree

/-! The rule admits every message that a checked contract allows. -/

namespace Rulec

variable {c : Contract} {r : Reading} {σ : Assignment} {v : Value}

theorem Reading.admits_of_not_refused {domain code} (pos : 0 < r.input.step) (plain : r.sendsUnreadText = false)
    (mem : code ∈ domain) (out : ¬code ∈ r.refused domain) (reads : (∃ w, r.Reads code w) → r.Reads code v) :
    r.input.admits v = true ∧ (r.input.type.kind.ordered = true → r.input.type.optional = false →
      code ∈ r.admittedNumbers ∧ v = .num ((code - r.offset : Int) * r.input.step)) := by
  simp only [refused, IntSet.mem_unionOf, List.mem_cons, exists_eq_or_imp, IntSet.mem_diff, not_or] at out
  obtain ⟨known, numbers, absent, texts, values⟩ := out
  have reads := reads (by
    simp only [mem, true_and, Classical.not_and_iff_not_or_not, Classical.not_not] at known
    rcases known with h | h | h | ⟨_, listed, h⟩
    · exact ⟨_, .inl ⟨h, rfl⟩⟩
    · exact ⟨_, .inr (.inl ⟨h, rfl⟩)⟩
    · exact ⟨_, .inr (.inr (.inr ⟨h, "", rfl⟩))⟩
    · obtain ⟨entry, found, rfl⟩ := List.mem_map.mp listed
      exact ⟨entry.2, .inr (.inr (.inl (IntSet.mem_point.mp h ▸ found)))⟩)
  rcases reads with ⟨h, rfl⟩ | ⟨h, rfl⟩ | h | ⟨h, s, rfl⟩
  · split at absent <;> simp_all [Decl.admits, Ty.admits]
  · have admitted : code ∈ r.admittedNumbers := Classical.not_not.mp fun out => numbers ⟨h, out⟩
    refine ⟨?_, fun _ _ => ⟨admitted, rfl⟩⟩
    rw [admittedNumbers] at admitted
    split at admitted <;> simp only [IntSet.mem_inter, IntSet.mem_range, IntSet.mem_empty] at admitted
    simp only [Decl.admits, Ty.admits, Bool.and_eq_true, decide_eq_true_eq]
    exact ⟨⟨⟨‹_›, (ceil_div_le pos).mp (by omega)⟩, (le_floor_div pos).mp (by omega)⟩, Multiple.test ⟨_, rfl⟩ pos⟩
  · have fine : ¬(r.input.type.kind.ordered || !r.input.admits v) = true := fun bad =>
      values ⟨_, List.mem_map_of_mem (List.mem_filter.mpr ⟨h, bad⟩), IntSet.mem_point.mpr rfl⟩
    simp only [Bool.or_eq_true, not_or, Bool.not_eq_true', Bool.not_eq_false] at fine
    exact ⟨fine.2, fun ordered => absurd ordered fine.1⟩
  · have string : r.input.type.kind = .string := by
      split at texts <;> rename_i kind
      · exact kind.resolve_right fun spelled =>
          IntSet.not_mem_of_isEmpty (by simpa [sendsUnreadText, spelled] using plain) h
      · exact absurd h texts
    simp [Decl.admits, Ty.admits, string, Kind.ordered]

theorem Reading.check_sound (ok : r.check c = .ok ()) (mem : r ∈ c.readings) (proved : r.input.name ∉ c.unproved)
    (holds : c.model.Holds σ) (always : c.always.Holds σ) (reads : (∃ w, r.Reads (σ r.var) w) → r.Reads (σ r.var) v) :
    r.input.admits v = true ∧ (r.input.type.kind.ordered = true → r.input.type.optional = false →
      σ r.var ∈ r.admittedNumbers ∧ r.form.eval σ = v.number) := by
  rw [Reading.check] at ok; unpack ok
  obtain ⟨var, found, pos, ok⟩ := ok
  obtain ⟨name, met⟩ := holds.find found
  have proved : ¬(r.tree.isNone || r.sendsUnreadText) = true := fun bad =>
    proved (List.mem_map.mpr ⟨r, List.mem_filter.mpr ⟨mem, bad⟩, rfl⟩)
  cases tree : r.tree <;> simp [tree] at proved ok
  refine (admits_of_not_refused pos proved (name ▸ met.domain)
    (fun refused => holds.refuted ok ⟨Box.holds_cons.mpr ⟨refused, always⟩, Facts.hold_nil⟩) reads).imp_right ?_
  refine fun number ordered present => (number ordered present).imp_right fun is => ?_
  simp only [is, form, Form.eval, Form.sum, Value.number, Rat.intCast_sub]; grind

theorem Certificate.checkContracts_sound {cert : Certificate} {inputs} (ok : cert.checkContracts = .ok ())
    (mem : c ∈ cert.contracts)
    (sends : c.Sends inputs) :
    (∀ d ∈ cert.inputs, d.shape = some c.shape → d.name ∉ c.unproved → d.admits (inputs d.name) = true)
    ∧ ∀ i k, cert.constraints[i]? = some k → (i, none) ∉ c.constraints →
      (∀ x ∈ [k.left, k.right], x ∉ c.unproved ∧ ∃ d ∈ cert.inputs, d.name = x ∧ d.shape = some c.shape) →
          k.holds inputs = true := by
  rw [checkContracts] at ok; unpack ok
  obtain ⟨complete, readings, constraints⟩ := ok.2 c mem
  obtain ⟨σ, holds, always, reads⟩ := sends
  have sound r mem proved := Reading.check_sound (readings r mem) mem proved holds always (reads r mem)
  have entry d (mem : d ∈ cert.inputs) (shape : d.shape = some c.shape) : ∃ r ∈ c.readings, r.input = d := by
    simpa [shape] using List.all_eq_true.mp complete d mem
  refine ⟨fun d mem shape proved => ?_, fun i k found evidence sides => ?_⟩
  · obtain ⟨r, listed, rfl⟩ := entry d mem shape
    exact (sound r listed proved).1
  obtain ⟨provedA, da, memA, left, shapeA⟩ := sides k.left (by simp)
  obtain ⟨provedB, db, memB, right, shapeB⟩ := sides k.right (by simp)
  obtain ⟨a, ha, rfl⟩ := entry da memA shapeA
  obtain ⟨b, hb, rfl⟩ := entry db memB shapeB
  have ok := constraints (k, i) (List.mem_zipIdx_iff_getElem?.mpr found)
  rw [Contract.checkConstraint] at ok; unpack ok
  obtain ⟨tree, listed, numbers, ok⟩ := ok a (by simp [ha, left]) b (by simp [hb, right])
  obtain _ | tree := tree
  · exact absurd (mem_of_lookup listed) evidence
  simp only [List.all_cons, Bool.and_eq_true, Bool.not_eq_true'] at numbers
  obtain ⟨inA, valueA⟩ := (sound a ha (left ▸ provedA)).2 numbers.1.1 numbers.1.2
  obtain ⟨inB, valueB⟩ := (sound b hb (right ▸ provedB)).2 numbers.2.1.1 numbers.2.1.2
  rw [Constraint.holds, ← left, ← right, ← valueA, ← valueB]
  refine Classical.byContradiction fun broken => ?_
  obtain ⟨op, opposite, met⟩ := Cmp.exists_opposite broken
  exact holds.refuted (ok tree (by simp) op opposite) ⟨by simp [inA, inB, always], Cmp.facts_hold met⟩

end Rulec
