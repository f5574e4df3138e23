"""Operations for staff, each behind a Django permission."""
