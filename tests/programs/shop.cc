// Namespaces, overloads, templates and an exception.
namespace shop {
int price(int count) { return 3 * count; }
double price(double weight) { return 2.5 * weight; }

template <class T> struct Cart {
    T sum;
    Cart() : sum(0) {}
    ~Cart() {}
    void operator+=(T amount) { sum += price(amount); }
};

void refuse() { throw 1; }
void pay() { refuse(); }
}

int main() {
    shop::Cart<int> counted;
    shop::Cart<double> weighed;
    for (int i = 0; i < 3; i++) counted += i, weighed += i;
    try { shop::pay(); } catch (int) { shop::price(1); }
}
