import Rulec.Check.Basic
import Rulec.Spec.Items

/-! Lemmas that turn a passed check into the conditions that it tested, and that look names up. -/

namespace Rulec

variable {α β : Type}

theorem bind_ok {x : Check α} {f : α → Check β} {b : β} : (x >>= f) = .ok b ↔ ∃ a, x = .ok a ∧ f a = .ok b := by
  cases x <;> simp [bind, Except.bind]

theorem pure_ok {a b : α} : (pure a : Check α) = .ok b ↔ a = b := by simp [pure, Except.pure]

theorem ensure_ok {p : Prop} [Decidable p] {check why u} : ensure p check why = .ok u ↔ p := by
  unfold ensure; split <;> simp [*]

theorem need_ok {found : Option α} {check why a} : need found check why = .ok a ↔ found = some a := by
  cases found <;> simp [need]

theorem within_ok {x : Check α} {location a} : within location x = .ok a ↔ x = .ok a := by
  cases x <;> simp [within]

theorem fail_ok {check why} {a : α} : fail check why = .ok a ↔ False := by simp [fail]

theorem exists_unit {p : Unit → Prop} : (∃ u, p u) ↔ p () := ⟨fun ⟨_, h⟩ => h, fun h => ⟨_, h⟩⟩

theorem every_ok {items : List α} {f : α → Check Unit} {u} : every items f = .ok u ↔ ∀ a ∈ items, f a = .ok () := by
  induction items with
  | nil => simp [every]
  | cons a rest ih => simp [every, bind_ok, exists_unit, ih]

/-- Turns `h : check = .ok _` into the conditions that the check tested. -/
macro "unpack " h:ident : tactic =>
  `(tactic| simp only [bind_ok, pure_ok, ensure_ok, need_ok, within_ok, fail_ok, every_ok, exists_unit,
    Except.ok.injEq, Prod.mk.injEq] at $h:ident)

theorem mem_of_lookup [BEq α] [LawfulBEq α] {list : List (α × β)} {a b} (h : list.lookup a = some b) :
    (a, b) ∈ list := by
  obtain ⟨_, _, rfl, _⟩ := List.lookup_eq_some_iff.mp h
  simp

/-- Two maps that are extended with the same names take a name from the same item, or from none. -/
theorem extend_cases {ι} (items : List ι) (name : ι → String) (x : String) :
    (∃ i ∈ items, name i = x ∧ ∀ {α : Type} (known : String → α) (f : ι → α),
    extend known (items.map fun i => (name i, f i)) x = f i)
    ∨ ((∀ i ∈ items, name i ≠ x) ∧ ∀ {α : Type} (known : String → α) (f : ι → α),
        extend known (items.map fun i => (name i, f i)) x = known x) := by
  induction items with
  | nil => simp [extend]
  | cons i rest ih =>
    by_cases h : x = name i
    · exact .inl ⟨i, by simp, h.symm, by simp [extend, h]⟩
    · have skip {α : Type} (known : String → α) (f : ι → α) :
          extend known ((i :: rest).map fun i => (name i, f i)) x = extend known
              (rest.map fun i => (name i, f i)) x := by
        simp [extend, List.lookup, beq_false_of_ne h]
      rcases ih with ⟨j, hj, e, found⟩ | ⟨none, found⟩
      · exact .inl ⟨j, by simp [hj], e, fun known f => by rw [skip, found]⟩
      · exact .inr ⟨by simpa using ⟨Ne.symm h, none⟩, fun known f => by rw [skip, found]⟩

theorem extend_other {known : String → α} {bindings : List (String × α)} {x} (out : x ∉ bindings.map (·.1)) :
    extend known bindings x = known x := by
  unfold extend; split
  · exact absurd (List.mem_map_of_mem (f := (·.1)) (mem_of_lookup ‹_›)) out
  · rfl

theorem extend_one {known : String → α} {x y a} : extend known [(x, a)] y = if y = x then a else known y := by
  by_cases same : y = x
  · simp [extend, same]
  · rw [extend_other (by simpa using same), if_neg same]

/-- `p` holds of each name in `known`, with its value. -/
def ForNames (known : String → Option α) (env : Env) (p : String → α → Value → Prop) : Prop :=
  ∀ x a, known x = some a → p x a (env x)

theorem ForNames.extend {ι} {known : String → Option α} {env p} (h : ForNames known env p) (items : List ι)
    (name : ι → String) (f : ι → α) (value : ι → Value) (new : ∀ i ∈ items, p (name i) (f i) (value i)) :
    ForNames (extend known (items.map fun i => (name i, some (f i))))
        (extend env (items.map fun i => (name i, value i))) p := by
  intro x a
  rcases extend_cases items name x with ⟨i, hi, rfl, found⟩ | ⟨_, found⟩
  · rw [found, found]; rintro ⟨⟩; exact new i hi
  · rw [found, found]; exact h x a

theorem eq_of_nodup_map {f : α → β} {list : List α} (h : (list.map f).Nodup) {a b} (ha : a ∈ list) (hb : b ∈ list)
    (same : f a = f b) : a = b := by
  induction list with
  | nil => simp at ha
  | cons c rest ih => simp only [List.map_cons, List.nodup_cons, List.mem_map, List.mem_cons] at *; grind

end Rulec
