import Rulec.Spec.Claims

/-! Lemmas on rationals, multiples of a step, and rounding. -/

namespace Rulec

theorem le_div_iff {a b c : Rat} (hc : 0 < c) : a ≤ b / c ↔ a * c ≤ b := by
  rw [← Rat.not_lt, ← Rat.not_lt, Rat.div_lt_iff hc]

theorem div_le_iff {a b c : Rat} (hc : 0 < c) : a / c ≤ b ↔ a ≤ b * c := by
  rw [← Rat.not_lt, ← Rat.not_lt, Rat.lt_div_iff hc]

theorem div_le_div {a b c : Rat} (hc : 0 < c) (h : a ≤ b) : a / c ≤ b / c := by
  rwa [div_le_iff hc, Rat.div_mul_cancel (Rat.ne_of_gt hc)]

section
variable {n : Int} {q step : Rat} (pos : 0 < step)
include pos

theorem le_floor_div : n ≤ (q / step).floor ↔ n * step ≤ q := by rw [Rat.le_floor_iff, le_div_iff pos]

theorem ceil_div_le : (q / step).ceil ≤ n ↔ q ≤ n * step := by rw [Rat.ceil_le_iff, div_le_iff pos]

theorem floor_mul_div : (n * step / step).floor = n := by
  rw [Rat.mul_div_cancel (Rat.ne_of_gt pos), Rat.floor_intCast]

end

def Multiple (q step : Rat) : Prop := ∃ n : Int, q = n * step

theorem Multiple.of_test {q step} (h : isMultiple q step = true) : Multiple q step :=
  ⟨_, (of_decide_eq_true h).symm⟩

theorem Multiple.test {q step} (h : Multiple q step) (pos : 0 < step) : isMultiple q step = true := by
  obtain ⟨n, rfl⟩ := h
  simp [isMultiple, floor_mul_div pos]

theorem Multiple.zero {step} : Multiple 0 step := ⟨0, by simp⟩

theorem Multiple.add {a b step} : Multiple a step → Multiple b step → Multiple (a + b) step
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨m + n, by rw [Rat.intCast_add]; grind⟩

theorem Multiple.mul {a b s t} : Multiple a s → Multiple b t → Multiple (a * b) (s * t)
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨m * n, by rw [Rat.intCast_mul]; grind⟩

theorem Multiple.trans {a b c} : Multiple a b → Multiple b c → Multiple a c
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨m * n, by rw [Rat.intCast_mul]; grind⟩

theorem Multiple.floor_mul {q step} (h : Multiple q step) (pos : 0 < step) : (q / step).floor * step = q :=
  of_decide_eq_true (h.test pos)

/-- `q` is whole at this scale. -/
def Scaled (q : Rat) (scale : Nat) : Prop := ∃ n : Int, q * scale = n

theorem Scaled.of_test {q : Rat} {scale : Nat} (h : isMultiple (q * scale) 1 = true) : Scaled q scale := by
  simpa [Multiple, Scaled] using Multiple.of_test h

theorem Scaled.den (q : Rat) : Scaled q q.den := by
  refine ⟨q.num, ?_⟩
  have := Rat.mkRat_eq_div q.num q.den
  rw [Rat.mkRat_self] at this
  have pos : (0 : Rat) < q.den := Rat.natCast_pos.mpr q.den_pos
  conv => lhs; lhs; rw [this]
  exact Rat.div_mul_cancel (Rat.ne_of_gt pos)

theorem Scaled.of_dvd {q a b} : Scaled q a → a ∣ b → Scaled q b
  | ⟨n, hn⟩, ⟨k, hk⟩ => ⟨n * k, by rw [hk, Rat.natCast_mul, Rat.intCast_mul, Rat.intCast_natCast]; grind⟩

theorem Scaled.left {q a} (b : Nat) (h : Scaled q a) : Scaled q (a.lcm b) := h.of_dvd (Nat.dvd_lcm_left a b)

theorem Scaled.right {q b} (a : Nat) (h : Scaled q b) : Scaled q (a.lcm b) := h.of_dvd (Nat.dvd_lcm_right a b)

theorem Scaled.add {a b k} : Scaled a k → Scaled b k → Scaled (a + b) k
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨m + n, by rw [Rat.intCast_add]; grind⟩

theorem Scaled.sub {a b k} : Scaled a k → Scaled b k → Scaled (a - b) k
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨m - n, by rw [Rat.intCast_sub]; grind⟩

theorem Scaled.mul {a b j k} : Scaled a j → Scaled b k → Scaled (a * b) (j * k)
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨m * n, by rw [Rat.intCast_mul, Rat.natCast_mul]; grind⟩

theorem Scaled.multiple {q step k} : Scaled step k → Multiple q step → Scaled q k
  | ⟨m, hm⟩, ⟨n, hn⟩ => ⟨n * m, by rw [Rat.intCast_mul]; grind⟩

/-- A product with one factor between two ends lies between the products of those ends. -/
theorem mul_between {a low high : Rat} (b : Rat) (hl : low ≤ a) (hh : a ≤ high) :
    min (low * b) (high * b) ≤ a * b ∧ a * b ≤ max (low * b) (high * b) := by
  rcases Rat.le_total (a := 0) (b := b) with h | h
  · have := Rat.mul_le_mul_of_nonneg_right hl h
    have := Rat.mul_le_mul_of_nonneg_right hh h
    grind
  · have h : 0 ≤ -b := by grind
    have := Rat.mul_le_mul_of_nonneg_right hl h
    have := Rat.mul_le_mul_of_nonneg_right hh h
    grind

/-! ### Rounding -/

/-- How far each mode may move a magnitude. -/
def Mode.Moves (d : Rat) : Mode → Prop
  | .down => -1 < d ∧ d ≤ 0
  | .up => 0 ≤ d ∧ d < 1
  | .halfUp => -1 / 2 < d ∧ d ≤ 1 / 2
  | .halfDown => -1 / 2 ≤ d ∧ d < 1 / 2
  | .halfEven => -1 / 2 ≤ d ∧ d ≤ 1 / 2

theorem floor_bounds (q : Rat) : (q.floor : Rat) ≤ q ∧ q < q.floor + 1 :=
  ⟨Rat.floor_le q, by simpa using Rat.lt_floor_add_one q⟩

theorem Mode.magnitude_moves (mode : Mode) (q : Rat) : mode.Moves (mode.magnitude q - q) := by
  have := floor_bounds q
  unfold magnitude
  split <;> rename_i h <;> cases mode <;> simp [goesUp, Moves] at h ⊢ <;> grind

theorem Mode.magnitude_odd (q : Rat) (odd : halfEven.magnitude q % 2 = 1) :
    -1 / 2 < halfEven.magnitude q - q ∧ halfEven.magnitude q - q < 1 / 2 := by
  have := floor_bounds q
  unfold magnitude at odd ⊢
  split at odd <;> rename_i h <;> simp only [h] <;> simp [goesUp] at h ⊢ <;> grind

theorem Mode.whole_moves (mode : Mode) (q : Rat) :
    (0 ≤ q → mode.Moves (mode.whole q - q)) ∧ (q < 0 → mode.Moves (q - mode.whole q)) := by
  refine ⟨fun h => by simpa [whole, h] using mode.magnitude_moves q, fun h => ?_⟩
  have := mode.magnitude_moves (-q)
  rw [whole, if_neg (by grind), Rat.intCast_neg]
  rwa [show q - -(mode.magnitude (-q) : Rat) = mode.magnitude (-q) - -q by grind]

theorem Mode.whole_odd (q : Rat) (odd : halfEven.whole q % 2 = 1) :
    -1 / 2 < halfEven.whole q - q ∧ halfEven.whole q - q < 1 / 2 := by
  unfold whole at odd ⊢
  split at odd <;> rename_i h
  · rw [if_pos h]; exact magnitude_odd q odd
  · have := magnitude_odd (-q) (by omega)
    rw [if_neg h, Rat.intCast_neg]; grind

theorem Mode.whole_near (mode : Mode) (q : Rat) : q - 1 < mode.whole q ∧ mode.whole q < q + 1 := by
  have := mode.whole_moves q
  cases mode <;> simp only [Moves] at this <;> grind

theorem Mode.whole_between (mode : Mode) {q low high : Rat} (hl : low ≤ q) (hh : q ≤ high) :
    low.floor ≤ mode.whole q ∧ mode.whole q ≤ high.ceil := by
  have := mode.whole_near q
  have a : low.floor < mode.whole q + 1 := Rat.floor_lt_iff.mpr (by simp only [Rat.intCast_add, Rat.intCast_one]; grind)
  have b : mode.whole q - 1 < high.ceil := Rat.lt_ceil_iff.mpr (by simp only [Rat.intCast_sub, Rat.intCast_one]; grind)
  omega

/-! ### Sums -/

theorem sum_closed {p : Rat → Prop} (zero : p 0) (add : ∀ a b, p a → p b → p (a + b))
    {list : List Rat} (all : ∀ q ∈ list, p q) :
    p list.sum := by
  induction list with
  | nil => exact zero
  | cons q rest ih => rw [List.forall_mem_cons] at all; exact add _ _ all.1 (ih all.2)

theorem sum_nonneg {list : List Rat} (all : ∀ q ∈ list, 0 ≤ q) : 0 ≤ list.sum :=
  sum_closed (p := (0 ≤ ·)) Rat.le_refl (by grind) all

theorem le_sum {list : List Rat} (all : ∀ q ∈ list, 0 ≤ q) {q} (mem : q ∈ list) : q ≤ list.sum := by
  induction list with
  | nil => cases mem
  | cons first rest ih =>
    obtain ⟨head, tail⟩ := List.forall_mem_cons.mp all
    have := sum_nonneg tail
    rw [List.sum_cons]
    rcases List.mem_cons.mp mem with rfl | mem
    · clear ih all tail; grind
    · have := ih tail mem; clear ih all tail; grind

theorem sum_map_addScaled {α} (list : List α) (f g : α → Rat) (k : Rat) :
    (list.map fun a => f a + k * g a).sum = (list.map f).sum + k * (list.map g).sum := by
  induction list with
  | nil => simp [Rat.add_zero]
  | cons a rest ih => simp only [List.map_cons, List.sum_cons, ih]; grind

theorem sum_intCast (list : List Int) : (list.map fun (n : Int) => (n : Rat)).sum = (list.sum : Int) := by
  induction list <;> simp [*]

/-! ### Shares -/

theorem allocate_mono {total whole a b : Rat} (ht : 0 ≤ total) (hw : 0 < whole) (h : a ≤ b) :
    allocate total a whole ≤ allocate total b whole :=
  Rat.floor_monotone (div_le_div hw (Rat.mul_le_mul_of_nonneg_left h ht))

theorem allocate_none (total whole : Rat) : allocate total 0 whole = 0 := by
  simpa [allocate, Rat.div_def] using Rat.floor_intCast 0

theorem allocate_all (total : Rat) {whole : Rat} (hw : 0 < whole) : allocate total whole whole = total.floor := by
  rw [allocate, Rat.mul_div_cancel (Rat.ne_of_gt hw)]

theorem CanAllocate.bounds {t c s} (h : CanAllocate t c s) : 0 ≤ (allocate t c s : Rat) ∧ allocate t c s ≤ t := by
  obtain ⟨ht, hc, hs, hcs⟩ := h
  refine ⟨Rat.intCast_nonneg.mpr (allocate_none t s ▸ allocate_mono ht hs hc), Rat.le_floor_iff.mp ?_⟩
  exact allocate_all t hs ▸ allocate_mono ht hs hcs

theorem shares_sum (total whole before : Rat) (weights : List Rat) :
    (shares total whole before weights).sum = allocate total
        (before + weights.sum) whole - allocate total before whole := by
  induction weights generalizing before with
  | nil => simp [shares, Rat.add_zero]
  | cons w rest ih => simp only [shares, List.sum_cons, ih, Rat.add_assoc]; omega

theorem shares_nonneg {total whole : Rat} (ht : 0 ≤ total) (hw : 0 < whole) (before : Rat) {weights : List Rat}
    (h : ∀ w ∈ weights, 0 ≤ w) : ∀ share ∈ shares total whole before weights, 0 ≤ share := by
  induction weights generalizing before with
  | nil => simp [shares]
  | cons w rest ih =>
    simp only [shares, List.forall_mem_cons] at h ⊢
    have := allocate_mono (a := before) (b := before + w) ht hw (by grind)
    exact ⟨by omega, ih _ h.2⟩

theorem shares_length (total whole before : Rat) (weights : List Rat) :
    (shares total whole before weights).length = weights.length := by
  induction weights generalizing before <;> simp [shares, *]

/-- The shares of a whole total add up to it. If the weights add up to 0, the total must be 0 too. -/
theorem shares_exact {total : Int} {weights : List Rat} (ht : 0 ≤ total) (nonneg : ∀ w ∈ weights, 0 ≤ w)
    (possible : weights.sum = 0 → total = 0) :
    (shares total weights.sum 0 weights).sum = total ∧ ∀ share ∈ shares total weights.sum 0 weights, 0 ≤ share := by
  by_cases zero : weights.sum = 0
  · have none (part : Rat) : allocate total part 0 = 0 := by simpa [allocate, Rat.div_def] using Rat.floor_intCast 0
    have all (before : Rat) (list : List Rat) : ∀ share ∈ shares total 0 before list, 0 ≤ share := by
      induction list generalizing before with
      | nil => simp [shares]
      | cons w rest ih => exact List.forall_mem_cons.mpr ⟨by simp [none], ih _⟩
    rw [zero]
    exact ⟨by rw [shares_sum, none, none, possible zero]; rfl, all _ _⟩
  · have positive : 0 < weights.sum := Rat.lt_of_le_of_ne (sum_nonneg nonneg) (Ne.symm zero)
    refine ⟨?_, shares_nonneg (Rat.intCast_nonneg.mpr ht) positive 0 nonneg⟩
    rw [shares_sum, Rat.zero_add, allocate_all _ positive, allocate_none, Rat.floor_intCast, Int.sub_zero]

end Rulec
